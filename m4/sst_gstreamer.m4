# SST_GSTREAMER: finds GStreamer, and its CUDA and analytics libraries, which came with 1.24.
# Sets the conditionals HAVE_GSTREAMER and HAVE_CUDA_MEMORY, the macros SST_HAVE_CUDA_MEMORY and
# SST_HAVE_ANALYTICS (0 or 1), $gstreamer_summary and $cuda_memory_summary. Must follow SST_CUDA.
AC_DEFUN([SST_GSTREAMER], [
AC_ARG_WITH([gstreamer], [AS_HELP_STRING([--with-gstreamer],
  [require the GStreamer plugin @<:@default: build it if GStreamer is found@:>@])], [], [with_gstreamer=auto])

gstreamer_modules="gstreamer-video-1.0 >= 1.22"
have_gstreamer=0 have_cuda_memory=0 have_analytics=0
AS_IF([test "$with_gstreamer" = no], [gstreamer_summary="no: turned off by --without-gstreamer"],
  [PKG_CHECK_EXISTS([$gstreamer_modules],
    [have_gstreamer=1 gstreamer_summary="yes: `$PKG_CONFIG --modversion gstreamer-1.0`"],
    [gstreamer_summary="no: GStreamer 1.22 or later not found (package libgstreamer-plugins-base1.0-dev)"])])
AS_IF([test "$with_gstreamer $have_gstreamer" = "yes 0"], [AC_MSG_ERROR([GStreamer 1.22 or later not found])])

cuda_memory_summary="no: it needs the plugin and the CUDA back end"
AS_IF([test $have_gstreamer = 1], [
  PKG_CHECK_EXISTS([gstreamer-analytics-1.0 >= 1.24],
    [have_analytics=1 gstreamer_modules="$gstreamer_modules gstreamer-analytics-1.0"])
  AS_IF([test $have_cuda = 1], [PKG_CHECK_EXISTS([gstreamer-cuda-1.0 >= 1.24],
    [have_cuda_memory=1 cuda_memory_summary=yes gstreamer_modules="$gstreamer_modules gstreamer-cuda-1.0"],
    [cuda_memory_summary="no: gstreamer-cuda-1.0 1.24 or later not found, so pads carry system memory"])])
  PKG_CHECK_MODULES([GSTREAMER], [$gstreamer_modules])
  PKG_CHECK_MODULES([GSTREAMER_TEST], [$gstreamer_modules gstreamer-check-1.0 gstreamer-controller-1.0])
  GSTREAMER_CFLAGS="`AS_ECHO([" $GSTREAMER_CFLAGS"]) | sed 's/ -I/ -isystem /g'` -DGST_USE_UNSTABLE_API"])

AC_DEFINE_UNQUOTED([SST_HAVE_CUDA_MEMORY], [$have_cuda_memory], [1 if the plugin takes CUDAMemory])
AC_DEFINE_UNQUOTED([SST_HAVE_ANALYTICS], [$have_analytics], [1 if the plugin maps analytics metadata])
AM_CONDITIONAL([HAVE_GSTREAMER], [test $have_gstreamer = 1])
AM_CONDITIONAL([HAVE_CUDA_MEMORY], [test $have_cuda_memory = 1])
])
