# SST_CUDA: finds nvcc, a host compiler that it accepts, and the static runtime.
# Sets the conditional HAVE_CUDA, the macro SST_HAVE_CUDA (0 or 1) and $cuda_summary.
AC_DEFUN([SST_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
  [require the CUDA back end, from the toolkit in DIR @<:@default: use it if found@:>@])],
  [], [with_cuda=auto])
AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=ARCH],
  [build for one GPU architecture, such as 90 or native @<:@default: sm_75 and up@:>@])])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AC_ARG_VAR([CUDAHOSTCXX], [host compiler for nvcc])

cuda_problem=
AS_CASE([$with_cuda],
  [no], [cuda_problem="turned off by --without-cuda"],
  [yes|auto], [cuda_path=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:/opt/cuda/bin],
  [cuda_path=$with_cuda/bin])
AS_IF([test -z "$cuda_problem"], [_SST_CUDA_COMPILER])
AS_IF([test -z "$cuda_problem"], [_SST_CUDA_HOST_COMPILER])
AS_IF([test -z "$cuda_problem"], [_SST_CUDA_ARCHITECTURES])
AS_IF([test -z "$cuda_problem"], [_SST_CUDA_RUNTIME])

AS_IF([test -z "$cuda_problem"],
  [have_cuda=1 cuda_summary="yes: CUDA $cuda_version with $CUDAHOSTCXX, for$cuda_targets"],
  [have_cuda=0 cuda_summary="no: $cuda_problem" CUDA_CFLAGS= CUDA_LIBS=
   AS_CASE([$with_cuda], [no|auto], [], [AC_MSG_ERROR([$cuda_problem])])])
AC_DEFINE_UNQUOTED([SST_HAVE_CUDA], [$have_cuda], [1 if the CUDA back end is built])
AM_CONDITIONAL([HAVE_CUDA], [test $have_cuda = 1])
AC_SUBST([CUDA_CFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([CUDA_ARCH_FLAGS])
])

AC_DEFUN([_SST_CUDA_COMPILER], [
AC_PATH_PROG([NVCC], [nvcc], [], [$cuda_path])
AS_IF([test -z "$NVCC"], [cuda_problem="nvcc not found (name the toolkit with --with-cuda=DIR)"], [
  cuda_version=`"$NVCC" --version | sed -n 's/.*release \(@<:@0-9.@:>@*\).*/\1/p'`
  AS_CASE([$cuda_version], [12.*|13.*], [],
    [cuda_problem="$NVCC is CUDA ${cuda_version:-of an unknown version}; 12 or 13 is needed"])])
])

# Each toolkit refuses compilers newer than itself, so the default one may not do.
AC_DEFUN([_SST_CUDA_HOST_COMPILER], [
AC_MSG_CHECKING([for a host compiler that nvcc accepts])
echo '__global__ void probe(void) {}' >conftest.cu
cuda_hosts=${CUDAHOSTCXX:-g++ g++-15 g++-14 g++-13 g++-12 g++-11 g++-10 clang++}
CUDAHOSTCXX=
for cuda_host in $cuda_hosts; do
  AS_IF(["$NVCC" -ccbin "$cuda_host" $NVCCFLAGS -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1],
        [CUDAHOSTCXX=$cuda_host; break])
done
AC_MSG_RESULT([${CUDAHOSTCXX:-none}])
AS_IF([test -z "$CUDAHOSTCXX"],
  [cuda_problem="CUDA $cuda_version accepts none of $cuda_hosts (set CUDAHOSTCXX; see config.log)"])
])

# One cubin per major architecture, and PTX for those that come later.
AC_DEFUN([_SST_CUDA_ARCHITECTURES], [
cuda_known=`"$NVCC" --list-gpu-code`
cuda_wanted=${with_cuda_arch:-75 80 90 100 110 120}
AS_IF([test "$cuda_wanted" = native],
  [cuda_wanted=`nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d . | sort -nu`])
cuda_targets= CUDA_ARCH_FLAGS=
for cuda_arch in $cuda_wanted; do
  cuda_arch=${cuda_arch@%:@sm_}
  AS_IF([echo "$cuda_known" | grep -qx "sm_$cuda_arch"], [
    cuda_newest=$cuda_arch cuda_targets="$cuda_targets sm_$cuda_arch"
    CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$cuda_arch,code=sm_$cuda_arch"])
done
AS_IF([test -z "$cuda_targets"],
  [AC_MSG_ERROR([--with-cuda-arch=$with_cuda_arch names no GPU that CUDA $cuda_version builds for])])
CUDA_ARCH_FLAGS="$CUDA_ARCH_FLAGS -gencode=arch=compute_$cuda_newest,code=compute_$cuda_newest"
])

# Toolkits differ in layout, so ask nvcc where its own headers and libraries are. The runtime is linked
# statically and opens the driver on first use, which lets the library load where there is none.
AC_DEFUN([_SST_CUDA_RUNTIME], [
"$NVCC" -ccbin "$CUDAHOSTCXX" --dryrun conftest.cu 2>&1 | tr -d '"' >conftest.plan
CUDA_CFLAGS=`sed -n '/ INCLUDES=/{s/.*INCLUDES=//;s/-I/-isystem /g;p;q;}' conftest.plan`
CUDA_LIBS=`sed -n '/ LIBRARIES=/{s/.*LIBRARIES=//;s/-L@<:@^ @:>@*stubs//;p;q;}' conftest.plan`
CUDA_LIBS="$CUDA_LIBS -lcudart_static -ldl -lrt -lpthread"
cuda_saved_cflags=$CFLAGS cuda_saved_libs=$LIBS
CFLAGS="$CFLAGS $CUDA_CFLAGS" LIBS="$CUDA_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cuda_runtime_api.h>]], [[return cudaGetLastError();]])], [],
  [cuda_problem="cannot link libcudart_static (see config.log)"])
CFLAGS=$cuda_saved_cflags LIBS=$cuda_saved_libs
])
