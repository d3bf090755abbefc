if HAVE_GSTREAMER
gstplugindir = $(libdir)/gstreamer-1.0
gstplugin_LTLIBRARIES = plugins/gstreamer/libgststitchstage.la
endif

plugins_gstreamer_libgststitchstage_la_CFLAGS = $(AM_CFLAGS) $(GSTREAMER_CFLAGS)
plugins_gstreamer_libgststitchstage_la_LDFLAGS = -module -avoid-version -no-undefined \
	-export-symbols-regex '^gst_plugin_'
plugins_gstreamer_libgststitchstage_la_LIBADD = libstitchstage.la $(GSTREAMER_LIBS) -lm
plugins_gstreamer_libgststitchstage_la_SHORTNAME = gst

plugins_gstreamer_libgststitchstage_la_SOURCES = \
	plugins/gstreamer/camera_meta.c \
	plugins/gstreamer/camera_meta.h \
	plugins/gstreamer/cameras.c \
	plugins/gstreamer/cameras.h \
	plugins/gstreamer/caps.c \
	plugins/gstreamer/caps.h \
	plugins/gstreamer/cuda_memory.h \
	plugins/gstreamer/engine.c \
	plugins/gstreamer/engine.h \
	plugins/gstreamer/engine_pools.c \
	plugins/gstreamer/engine_run.c \
	plugins/gstreamer/filter.c \
	plugins/gstreamer/filter.h \
	plugins/gstreamer/flight.c \
	plugins/gstreamer/flight.h \
	plugins/gstreamer/format.c \
	plugins/gstreamer/format.h \
	plugins/gstreamer/geometry.c \
	plugins/gstreamer/geometry.h \
	plugins/gstreamer/metadata.c \
	plugins/gstreamer/metadata.h \
	plugins/gstreamer/pads.c \
	plugins/gstreamer/pads.h \
	plugins/gstreamer/panocrop.c \
	plugins/gstreamer/panolut.c \
	plugins/gstreamer/panomap.c \
	plugins/gstreamer/panoscale.c \
	plugins/gstreamer/panostitch.c \
	plugins/gstreamer/panoviews.c \
	plugins/gstreamer/panowarp.c \
	plugins/gstreamer/pinned.c \
	plugins/gstreamer/pinned.h \
	plugins/gstreamer/plans.c \
	plugins/gstreamer/plans.h \
	plugins/gstreamer/plugin.c \
	plugins/gstreamer/plugin.h \
	plugins/gstreamer/properties.c \
	plugins/gstreamer/properties.h \
	plugins/gstreamer/regions.c \
	plugins/gstreamer/regions.h \
	plugins/gstreamer/sightings.c \
	plugins/gstreamer/sightings.h \
	plugins/gstreamer/stitch_pad.c \
	plugins/gstreamer/stitch_pad.h \
	plugins/gstreamer/views_pad.c \
	plugins/gstreamer/views_pad.h

if HAVE_CUDA_MEMORY
plugins_gstreamer_libgststitchstage_la_SOURCES += plugins/gstreamer/cuda_memory.c
else
plugins_gstreamer_libgststitchstage_la_SOURCES += plugins/gstreamer/cuda_memory_absent.c
endif
