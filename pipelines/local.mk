# The examples for GStreamer. tests/pipelines_test.sh runs them all.
EXTRA_DIST += \
	pipelines/crop.sh \
	pipelines/crop_frame.c \
	pipelines/play.h

if HAVE_GSTREAMER
check_PROGRAMS += \
	pipelines/pan
endif

pipelines_pan_CFLAGS = $(AM_CFLAGS) $(GSTREAMER_CFLAGS)
pipelines_pan_LDADD = $(GSTREAMER_TEST_LIBS)
