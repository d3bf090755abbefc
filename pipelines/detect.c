/* Cuts 360 video into flat views for a detector, and prints its boxes as they lie on the panorama.
 *
 *   cc detect.c $(pkg-config --cflags --libs gstreamer-video-1.0) && ./a.out VIDEO
 *
 * The detector here boxes whatever is nearly white in each view. Any element that adds region-of-interest
 * metas or analytics detections can take its place.
 */
#include "play.h"
#include <gst/video/video.h>

enum { COLUMNS = 4, ROWS = 2, SIDE = 320, WHITE = 230 };

static const char description[] =
    "filesrc name=input ! decodebin ! tee name=split ! queue ! map.sink"
    " split. ! queue ! panoviews grid=%dx%d width=%d height=%d ! video/x-raw,format=GRAY8"
    " ! identity name=detector ! map.view_0"
    " panomap name=map ! fakesink name=output sync=false";

static void detect_in_tile(GstBuffer *buffer, const guint8 *pixels, int left, int top)
{
    int x0 = G_MAXINT, y0 = G_MAXINT, x1 = 0, y1 = 0;
    for (int y = top; y < top + SIDE; y++)
        for (int x = left; x < left + SIDE; x++)
            if (pixels[y * COLUMNS * SIDE + x] >= WHITE) {
                x0 = MIN(x0, x);
                y0 = MIN(y0, y);
                x1 = MAX(x1, x + 1);
                y1 = MAX(y1, y + 1);
            }
    if (x0 < x1)
        gst_buffer_add_video_region_of_interest_meta(buffer, "light", (guint)x0, (guint)y0, (guint)(x1 - x0),
                                                     (guint)(y1 - y0));
}

static GstPadProbeReturn detect(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *probe,
                                gpointer data G_GNUC_UNUSED)
{
    GstBuffer *buffer = probe->data = gst_buffer_make_writable(probe->data);
    GstMapInfo map;
    if (gst_buffer_map(buffer, &map, GST_MAP_READ)) {
        for (int tile = 0; tile < COLUMNS * ROWS; tile++)
            detect_in_tile(buffer, map.data, tile % COLUMNS * SIDE, tile / COLUMNS * SIDE);
        gst_buffer_unmap(buffer, &map);
    }
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn print(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *probe, gpointer data G_GNUC_UNUSED)
{
    GstBuffer *frame = probe->data;
    gpointer state = NULL;
    for (const GstVideoRegionOfInterestMeta *box;
         (box = (GstVideoRegionOfInterestMeta *)gst_buffer_iterate_meta_filtered(
              frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
        g_print("%" G_GUINT64_FORMAT " ms: %s at %u %u size %u %u\n", GST_BUFFER_PTS(frame) / GST_MSECOND,
                g_quark_to_string(box->roi_type), box->x, box->y, box->w, box->h);
    return GST_PAD_PROBE_OK;
}

static void watch(GstElement *pipeline, const char *name, GstPadProbeCallback callback)
{
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "sink");
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, callback, NULL, NULL);
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc != 2) {
        g_printerr("Usage: %s VIDEO\n", argv[0]);
        return 2;
    }
    g_autofree char *words = g_strdup_printf(description, COLUMNS, ROWS, SIDE, SIDE);
    g_autoptr(GstElement) pipeline = build(words);
    set_location(pipeline, "input", argv[1]);
    watch(pipeline, "detector", detect);
    watch(pipeline, "output", print);
    return play(pipeline);
}
