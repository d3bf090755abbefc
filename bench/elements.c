/* Usage: bench/elements HEVC.mp4 [WORD]
 * Times `nvh265dec ! element ! fakesink` beside the decoder alone, for the cases that hold WORD. All run in
 * one process and one CUDA context, since starting CUDA takes longer than a case. */
#include <glib/gstdio.h>
#include <gst/gst.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* Pools and plans are made during the first frames. */
enum { WARM_UP_FRAMES = 8, LUT_SIZE = 33 };

static const char *const cases[] = {
    "identity",
    "panocrop name=it x=7001 width=1920 height=1080",
    "panoscale name=it width=3840",
    "panolut name=it",
    "panowarp name=it yaw=190 fov=90 width=1920 height=1080",
    "panowarp name=it yaw=30 pitch=20 roll=10",
    "panostitch name=it rig=dual-fisheye:fov=195",
    "panoviews name=it grid=4x3 width=640",
    "tee name=t ! queue ! m.sink t. ! queue ! panoviews name=it grid=4x3 width=640 ! m.view_0 panomap name=m",
};

typedef struct bench {
    const char *clip;
    char *cube;
    GstContext *context;
    int frames;
    gint64 start, end;
} bench;

static char *write_cube(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "LUT_3D_SIZE %d\n", LUT_SIZE);
    const double step = 1.0 / (LUT_SIZE - 1);
    for (int b = 0; b < LUT_SIZE; b++)
        for (int g = 0; g < LUT_SIZE; g++)
            for (int r = 0; r < LUT_SIZE; r++)
                g_string_append_printf(text, "%f %f %f\n", sqrt(r * step), g * step, pow(b * step, 2));
    char *path = NULL;
    const int file = g_file_open_tmp(NULL, &path, NULL);
    if (file < 0 || !g_close(file, NULL) || !g_file_set_contents(path, text->str, -1, NULL))
        g_error("cannot write a temporary file");
    return path;
}

static GstPadProbeReturn count_frame(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *probe G_GNUC_UNUSED,
                                     gpointer data)
{
    bench *run = data;
    run->end = g_get_monotonic_time();
    if (++run->frames == WARM_UP_FRAMES)
        run->start = run->end;
    return GST_PAD_PROBE_OK;
}

static void set_up(bench *run, GstElement *pipeline, const char *words)
{
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "it");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstPad) last = gst_element_get_static_pad(sink, "sink");
    g_object_set(source, "location", run->clip, NULL);
    if (element)
        gst_util_set_object_arg(G_OBJECT(element), "device", "cuda");
    if (g_str_has_prefix(words, "panolut"))
        g_object_set(element, "lut", run->cube, NULL);
    if (run->context)
        gst_element_set_context(pipeline, run->context);
    run->frames = 0;
    gst_pad_add_probe(last, GST_PAD_PROBE_TYPE_BUFFER, count_frame, run, NULL);
}

static void play(bench *run, GstElement *pipeline, GError **error)
{
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                                           GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
        gst_message_parse_error(end, error, NULL);
    if (!run->context)
        run->context = gst_element_get_context(pipeline, "gst.cuda.context");
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

/* Returns frames a second, or 0 after saying why there is no such figure. */
static double measure(bench *run, const char *words)
{
    g_autofree char *description =
        g_strdup_printf("filesrc name=source ! qtdemux ! h265parse ! nvh265dec ! %s"
                        " ! video/x-raw(memory:CUDAMemory) ! fakesink name=sink",
                        words);
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) pipeline = gst_parse_launch(description, &error);
    if (!error) {
        set_up(run, pipeline, words);
        play(run, pipeline, &error);
    }
    if (!error && run->frames > WARM_UP_FRAMES)
        return (run->frames - WARM_UP_FRAMES) * 1e6 / (double)(run->end - run->start);
    g_printerr("%s: %s\n", words, error ? error->message : "the clip is too short");
    return 0;
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc < 2 || argc > 3) {
        g_printerr("Usage: %s HEVC.mp4 [WORD]\n", argv[0]);
        return 2;
    }
    bench run = {.clip = argv[1], .cube = write_cube()};
    double decoder = 0;
    bool measured = true;
    for (size_t i = 0; i < G_N_ELEMENTS(cases) && measured; i++) {
        if (i > 0 && argc > 2 && !strstr(cases[i], argv[2]))
            continue;
        const double rate = measure(&run, cases[i]);
        decoder = i == 0 ? rate : decoder;
        measured = rate > 0;
        if (measured)
            g_print("%7.1f frames/s %6.1f%%  %s\n", rate, 100 * rate / decoder, cases[i]);
    }
    (void)g_remove(run.cube);
    g_free(run.cube);
    gst_context_replace(&run.context, NULL);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
