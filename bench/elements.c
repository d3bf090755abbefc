/* Usage: bench/elements HEVC.mp4 [WORD]
 * Times `nvh265dec ! element ! fakesink` beside the decoder alone, for the cases that hold WORD. All run in
 * one process and one CUDA context, since starting CUDA takes longer than a case.
 *
 * Usage: bench/elements --sweep
 * Times each element on one repeated frame, beside GStreamer's own, and prints lines of the sweep. */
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

typedef struct sweep_case {
    const char *words;
    const char *peer[2]; /* In system memory and in CUDAMemory. */
} sweep_case;

#define FULL_HD "capsfilter caps=\"video/x-raw(ANY),width=1920,height=1080\""

static const sweep_case sweep_cases[] = {
    {"panocrop x=960 y=420 width=1920 height=1080", {"videocrop left=960 top=420 right=960 bottom=420"}},
    {"panoscale width=1920 height=1080",
     {"videoscale n-threads=0 method=bilinear2 ! " FULL_HD, "cudascale ! " FULL_HD}},
    {"panoscale width=1920 height=1080 antialias=false",
     {"videoscale n-threads=0 method=bilinear ! " FULL_HD, "cudascale ! " FULL_HD}},
    {"identity drop-allocation=true ! panoscale width=1920 height=1080", {NULL}},
    {"panolut", {NULL}},
    {"panowarp yaw=190 fov=90 width=1920 height=1080", {NULL}},
    {"panowarp yaw=30 pitch=20 roll=10", {NULL}},
    {"panoviews grid=4x3 width=640", {NULL}},
    {"panostitch rig=dual-fisheye:fov=195", {NULL}},
};

typedef struct bench {
    const char *clip;
    char *cube;
    GstContext *context;
    bool on_gpu;
    int frames, last_frame; /* With no `last_frame`, the source sets the pace. */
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

static GstPadProbeReturn count_frame(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *probe, gpointer data)
{
    bench *run = data;
    run->frames++;
    /* Mapping waits for the GPU. */
    GstMapInfo map;
    if (run->last_frame && (run->frames == WARM_UP_FRAMES || run->frames == run->last_frame) &&
        gst_buffer_map(probe->data, &map, GST_MAP_READ))
        gst_buffer_unmap(probe->data, &map);
    run->end = g_get_monotonic_time();
    if (run->frames == WARM_UP_FRAMES)
        run->start = run->end;
    return GST_PAD_PROBE_OK;
}

/* Unlike imagefreeze, this lets the frame come from the pool that the element offers. */
static GstPadProbeReturn repeat_frame(GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
    const bench *run = data;
    g_autoptr(GstPad) next = gst_pad_get_peer(pad);
    GstFlowReturn flow = GST_FLOW_OK;
    for (int frame = 0; frame < run->last_frame && flow == GST_FLOW_OK; frame++) {
        GstBuffer *copy = gst_buffer_copy(probe->data);
        GST_BUFFER_PTS(copy) = frame * GST_BUFFER_DURATION(copy);
        flow = gst_pad_chain(next, copy);
    }
    return GST_PAD_PROBE_DROP;
}

static void set_up(bench *run, GstElement *pipeline, const char *words)
{
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), "it");
    g_autoptr(GstElement) repeater = gst_bin_get_by_name(GST_BIN(pipeline), "repeater");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstPad) last = gst_element_get_static_pad(sink, "sink");
    if (source)
        g_object_set(source, "location", run->clip, NULL);
    if (repeater)
        gst_pad_add_probe(repeater->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, repeat_frame, run, NULL);
    if (element)
        gst_util_set_object_arg(G_OBJECT(element), "device", run->on_gpu ? "cuda" : "cpu");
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
static double measure(bench *run, const char *source, const char *words)
{
    g_autofree char *description = g_strdup_printf("%s ! %s ! video/x-raw%s ! fakesink name=sink", source,
                                                   words, run->on_gpu ? "(memory:CUDAMemory)" : "");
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

static bool run_after_decoder(bench *run, const char *word)
{
    double decoder = 0;
    run->on_gpu = true;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (i > 0 && word && !strstr(cases[i], word))
            continue;
        const double rate = measure(run, "filesrc name=source ! qtdemux ! h265parse ! nvh265dec", cases[i]);
        if (rate == 0)
            return false;
        decoder = i == 0 ? rate : decoder;
        g_print("%7.1f frames/s %6.1f%%  %s\n", rate, 100 * rate / decoder, cases[i]);
    }
    return true;
}

static bool run_sweep(bench *run, bool on_gpu)
{
    run->on_gpu = on_gpu;
    run->last_frame = WARM_UP_FRAMES + (on_gpu ? 1000 : 24);
    g_autofree char *source =
        g_strdup_printf("videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=3840,height=1920 ! %s "
                        "identity name=repeater",
                        on_gpu ? "cudaupload ! video/x-raw(memory:CUDAMemory) !" : "");
    bool measured = true;
    for (const sweep_case *entry = sweep_cases; entry < sweep_cases + G_N_ELEMENTS(sweep_cases); entry++) {
        g_autofree char *words = g_strconcat(entry->words, " name=it", NULL);
        const double rate = measure(run, source, words);
        const char *peer = entry->peer[on_gpu];
        const double peer_rate = peer ? measure(run, source, peer) : 0;
        measured &= rate > 0;
        if (rate > 0)
            g_print("%s: sweep element %s [element] | ours %.1f", on_gpu ? "cuda" : "cpu", entry->words,
                    1e6 / rate);
        if (rate > 0 && peer_rate > 0)
            g_print(" | %.*s %.1f", (int)strcspn(peer, " "), peer, 1e6 / peer_rate);
        g_print("\n");
    }
    return measured;
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    if (argc < 2 || argc > 3) {
        g_printerr("Usage: %s HEVC.mp4 [WORD]\n   or: %s --sweep\n", argv[0], argv[0]);
        return 2;
    }
    bench run = {.clip = argv[1], .cube = write_cube()};
    g_autoptr(GstElementFactory) upload = gst_element_factory_find("cudaupload");
    const bool measured = g_str_equal(argv[1], "--sweep")
                              ? run_sweep(&run, false) && (!upload || run_sweep(&run, true))
                              : run_after_decoder(&run, argv[2]);
    (void)g_remove(run.cube);
    g_free(run.cube);
    gst_context_replace(&run.context, NULL);
    return measured ? EXIT_SUCCESS : EXIT_FAILURE;
}
