/* What every file of the plugin needs. */
#pragma once

#include <gst/video/video.h>
#include <stitchstage/stitchstage.h>

GST_DEBUG_CATEGORY_EXTERN(pano_debug);
#define GST_CAT_DEFAULT pano_debug

#define PANO_AUTHOR "The stitchstage authors"

GType pano_crop_get_type(void);
GType pano_lut_get_type(void);
GType pano_map_get_type(void);
GType pano_scale_get_type(void);
GType pano_stitch_get_type(void);
GType pano_views_get_type(void);
GType pano_warp_get_type(void);

/* Posts an error on the bus, and returns false. */
bool pano_fail(gpointer element, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a library call succeeded. If not, its sentence goes on the bus as an error. */
bool pano_check(gpointer element, sst_status status);
