# SST_NPP: finds NVIDIA Performance Primitives, which only the benchmark uses, as a peer. Follows SST_CUDA.
# Sets the conditional HAVE_NPP, the macro SST_HAVE_NPP (0 or 1) and $npp_summary.
AC_DEFUN([SST_NPP], [
AC_ARG_WITH([npp], [AS_HELP_STRING([--with-npp@<:@=DIR@:>@],
  [require NPP for the benchmark, from DIR/include and DIR/lib @<:@default: use the toolkit's if found@:>@])],
  [], [with_npp=auto])

NPP_CFLAGS= NPP_LIBS="-lnppial -lnppicc -lnppidei -lnppig -lnppc" npp_problem=
AS_CASE([$with_npp],
  [no], [npp_problem="turned off by --without-npp"],
  [yes|auto], [npp_folder=`echo "$CUDA_LIBS" | sed -n 's/.*-L\(@<:@^ @:>@*\).*/\1/p'`],
  [npp_folder=$with_npp/lib NPP_CFLAGS="-isystem $with_npp/include"])
AS_IF([test -z "$npp_problem" && test $have_cuda = 0], [npp_problem="it needs the CUDA back end"])
AS_IF([test -z "$npp_problem"], [
  NPP_LIBS="${npp_folder:+-L$npp_folder -Wl,-rpath,$npp_folder} $NPP_LIBS"
  npp_saved_cflags=$CFLAGS npp_saved_libs=$LIBS
  CFLAGS="$CFLAGS $NPP_CFLAGS $CUDA_CFLAGS" LIBS="$NPP_LIBS $CUDA_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <npp.h>]], [[return !nppGetLibVersion();]])], [],
    [npp_problem="NPP not found (name it with --with-npp=DIR)"])
  CFLAGS=$npp_saved_cflags LIBS=$npp_saved_libs])

AS_IF([test -z "$npp_problem"], [have_npp=1 npp_summary=yes],
  [have_npp=0 npp_summary="no: $npp_problem" NPP_CFLAGS= NPP_LIBS=
   AS_CASE([$with_npp], [no|auto], [], [AC_MSG_ERROR([$npp_problem])])])
AC_DEFINE_UNQUOTED([SST_HAVE_NPP], [$have_npp], [1 if the benchmark has NPP's peers])
AM_CONDITIONAL([HAVE_NPP], [test $have_npp = 1])
AC_SUBST([NPP_CFLAGS])
AC_SUBST([NPP_LIBS])
])
