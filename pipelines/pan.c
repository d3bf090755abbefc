/* Pans a window across the seam of a panoramic video, by binding a control source to panocrop's x.
 *
 *   cc pan.c $(pkg-config --cflags --libs gstreamer-controller-1.0) && ./a.out VIDEO NEW.mov
 */
#include "play.h"
#include <gst/controller/controller.h>

enum { START = -400, PIXELS_A_SECOND = 200, SECONDS = 24 * 3600 };

static void bind_pan(GstElement *crop)
{
    GstControlSource *source = gst_interpolation_control_source_new();
    GstTimedValueControlSource *keys = GST_TIMED_VALUE_CONTROL_SOURCE(source);
    g_object_set(source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
    gst_timed_value_control_source_set(keys, 0, START);
    /* x is valid at any value, so the window just keeps going round. */
    gst_timed_value_control_source_set(keys, SECONDS * GST_SECOND, START + PIXELS_A_SECOND * SECONDS);
    gst_object_add_control_binding(GST_OBJECT(crop),
                                   gst_direct_control_binding_new_absolute(GST_OBJECT(crop), "x", source));
    gst_object_unref(source);
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc != 3 || g_file_test(argv[2], G_FILE_TEST_EXISTS)) {
        g_printerr("Usage: %s VIDEO NEW.mov\n", argv[0]);
        return 2;
    }
    g_autoptr(GstElement) pipeline =
        build("filesrc name=input ! decodebin ! panocrop name=crop width=320 ! videoconvert"
              " ! video/x-raw,format=RGB ! jpegenc ! qtmux ! filesink name=output");
    g_autoptr(GstElement) crop = gst_bin_get_by_name(GST_BIN(pipeline), "crop");
    bind_pan(crop);
    set_location(pipeline, "input", argv[1]);
    set_location(pipeline, "output", argv[2]);
    return play(pipeline);
}
