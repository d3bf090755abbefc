# SST_FFMPEG: finds the libraries of FFmpeg 5.1 or later. Sets the conditional HAVE_FFMPEG and $ffmpeg_summary.
AC_DEFUN([SST_FFMPEG], [
AC_ARG_WITH([ffmpeg], [AS_HELP_STRING([--with-ffmpeg],
  [require the FFmpeg bridge and the command @<:@default: build them if FFmpeg is found@:>@])],
  [], [with_ffmpeg=auto])
have_ffmpeg=no ffmpeg_summary="no: turned off by --without-ffmpeg"
AS_IF([test "$with_ffmpeg" != no], [
  PKG_CHECK_MODULES([FFMPEG], [libavformat >= 59.27 libavcodec >= 59.37 libavutil >= 57.28 libswscale >= 6.7],
    [have_ffmpeg=yes ffmpeg_summary="yes: libavformat `$PKG_CONFIG --modversion libavformat`"],
    [ffmpeg_summary="no: FFmpeg 5.1 or later not found (packages libavformat-dev and libswscale-dev)"])])
AS_IF([test "$with_ffmpeg$have_ffmpeg" = yesno], [AC_MSG_ERROR([${ffmpeg_summary@%:@no: }])])
AM_CONDITIONAL([HAVE_FFMPEG], [test $have_ffmpeg = yes])
])
