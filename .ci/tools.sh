# shellcheck shell=bash
# Sourced by the CI scripts: the tools that Debian 12 lacks, from conda-forge.

# shellcheck source=build-aux/packages.sh
source build-aux/packages.sh

tools=${XDG_CACHE_HOME:-$HOME/.cache}/stitchstage

# install_tool NAME PACKAGE...: installs the packages under $tools/NAME, unless they are there.
install_tool() {
    local prefix=$tools/$1
    shift
    [[ -f $prefix/wanted && $(<"$prefix/wanted") == "$*" ]] && return
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, which fetches $* from conda-forge." >&2
        exit 1
    fi
    echo "Installing $* in $prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$@"
    echo "$*" >"$prefix/wanted"
}

# The oldest release with CUDAMemory streams, so that a call from a later one fails here.
install_gstreamer() {
    install_tool gstreamer gst-plugins-bad=1.24 libgl-devel libegl-devel expat zlib
}
