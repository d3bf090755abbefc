#include "tests/support/pipeline.h"

#include <math.h>

enum { NARROW = 96, WIDE = 128, PATIENCE_SECONDS = 60 };

#define IDENTITY_LUT "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n"
#define TWIN_CAMERAS "p f2 w96 h48 v360\ni w96 h48 f4 v360 n\"a\"\ni w96 h48 f4 v360 n\"a\"\n"

/* A value of several lines stands for a file that holds it. */
const subject subjects[SUBJECT_COUNT] = {
    [SUBJECT_VIEWS] =
        {"panoviews name=subject src_0::out-projection=equirect subject.src_0 ! queue max-size-buffers=2",
         "subject::src_0::yaw",
         {{"filter", "linear", "cubic"}, {"src_0::width", "64", "0"}}},
    [SUBJECT_STITCH] = {"panostitch name=subject",
                        "subject::yaw",
                        {{"blend", "none", "multiband"},
                         {"width", "64", "0"},
                         {"match-exposure", "false", "true"}}},
    [SUBJECT_MAP] = {"panomap name=subject subject.src", NULL, {{"merge", "false", "true"}}},
    {"panocrop name=subject", "subject::x", {{"height", "20", "0"}}},
    {"panoscale name=subject", "subject::x", {{"filter", "linear", "lanczos"}, {"width", "64", "0"}}},
    {"panolut name=subject",
     NULL,
     {{"lut", IDENTITY_LUT, ""}, {"lut-interpolation", "trilinear", "tetrahedral"}}},
    {"panowarp name=subject",
     "subject::yaw",
     {{"filter", "linear", "cubic"},
      {"width", "64", "0"},
      {"lut", IDENTITY_LUT, ""},
      {"keyframes", "time,roll\n0,0\n", ""}}},
};

/* Two waves, so that a filter finds the same across a pole. */
static double wave_at(int x, int width, double turn)
{
    return 128 + 50 * sin(4 * G_PI * ((x + 0.5) / width + turn));
}

/* Every fourth code, so that no rounding makes it another frame's, and none so far from grey that RGB clips.
 */
static int chroma_of(int number, int component)
{
    return 112 + 4 * (component == 1 ? number % 8 : number / 8 % 8);
}

static guint8 *sample_at(const GstVideoFrame *frame, int c, int x, int y)
{
    return GST_VIDEO_FRAME_COMP_DATA(frame, c) + (ptrdiff_t)y * GST_VIDEO_FRAME_COMP_STRIDE(frame, c) +
           (ptrdiff_t)x * GST_VIDEO_FRAME_COMP_PSTRIDE(frame, c);
}

static void note_fault(pipeline *self, char *fault)
{
    if (!g_atomic_pointer_compare_and_exchange(&self->fault, NULL, fault))
        g_free(fault);
}

/* Maps the buffer, and returns its number in the stream. */
static int open_frame(GstVideoFrame *frame, GstPad *pad, GstBuffer *buffer, GstMapFlags access)
{
    GstVideoInfo info;
    const GstSegment *segment = NULL;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    g_autoptr(GstEvent) event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
    gst_event_parse_segment(event, &segment);
    if (!gst_video_info_from_caps(&info, caps) || !gst_video_frame_map(frame, &info, buffer, access))
        g_error("a buffer of %zu bytes does not suit %s", gst_buffer_get_size(buffer),
                gst_caps_to_string(caps));
    return (int)(gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer)) / FRAME_TIME);
}

static GstPadProbeReturn paint(GstPad *pad, GstPadProbeInfo *probe, gpointer data G_GNUC_UNUSED)
{
    GstVideoFrame frame;
    probe->data = gst_buffer_make_writable(probe->data);
    const int number = open_frame(&frame, pad, probe->data, GST_MAP_WRITE);
    for (int c = 0; c < 3; c++)
        for (int x = 0; x < GST_VIDEO_FRAME_COMP_WIDTH(&frame, c); x++) {
            const long code = c ? chroma_of(number, c) : lround(wave_at(x, frame.info.width, 0));
            for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(&frame, c); y++)
                *sample_at(&frame, c, x, y) = (guint8)code;
        }
    gst_video_frame_unmap(&frame);
    return GST_PAD_PROBE_OK;
}

static bool shows(const GstVideoFrame *frame, int number, double turn)
{
    for (int c = 0; c < 3; c++)
        for (int x = 0; x < GST_VIDEO_FRAME_COMP_WIDTH(frame, c); x++) {
            const double code = c ? chroma_of(number, c) : wave_at(x, frame->info.width, turn);
            for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(frame, c); y++)
                if (fabs(*sample_at(frame, c, x, y) - code) > 1.9)
                    return false;
        }
    return true;
}

static GstPadProbeReturn check(GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
    pipeline *self = data;
    const bool main_sink = strcmp(GST_OBJECT_NAME(GST_PAD_PARENT(pad)), "end") == 0 &&
                           GST_OBJECT_PARENT(GST_PAD_PARENT(pad)) == GST_OBJECT(self->bin);
    if (!(probe->type & GST_PAD_PROBE_TYPE_BUFFER)) {
        if (main_sink && GST_EVENT_TYPE(probe->data) == GST_EVENT_SEGMENT)
            self->next_number = -1;
        return GST_PAD_PROBE_OK;
    }
    GstVideoFrame frame;
    const int number = open_frame(&frame, pad, probe->data, GST_MAP_READ);
    const bool straight = shows(&frame, number, 0);
    if (!straight && !shows(&frame, number, TURN / 360.0) && !shows(&frame, number, (double)TURN / NARROW) &&
        !shows(&frame, number, (double)TURN / WIDE))
        note_fault(self,
                   g_strdup_printf("frame %d of %dx%d is wrong: it starts with %d %d %d, not near %d %d",
                                   number, frame.info.width, frame.info.height, *sample_at(&frame, 0, 0, 0),
                                   *sample_at(&frame, 1, 0, 0), *sample_at(&frame, 2, 0, 0),
                                   chroma_of(number, 1), chroma_of(number, 2)));
    if (main_sink) {
        if (self->next_number >= 0 && number != self->next_number)
            note_fault(self, g_strdup_printf("frame %d came in place of %d", number, self->next_number));
        self->next_number = number + 1;
        g_atomic_int_set(&self->latest_number, number);
        g_atomic_int_set(&self->latest_width, frame.info.width);
        g_atomic_int_add(&self->turned_frames, !straight);
    }
    g_atomic_int_inc(main_sink ? &self->frames : &self->branch_frames);
    gst_video_frame_unmap(&frame);
    return GST_PAD_PROBE_OK;
}

/* cudadownload drops its context when it stops, and would then make a pool without one. */
static GstPadProbeReturn refuse_late_query(GstPad *pad, GstPadProbeInfo *probe, gpointer unused G_GNUC_UNUSED)
{
    return GST_QUERY_IS_SERIALIZED(probe->data) && !gst_pad_is_active(pad) ? GST_PAD_PROBE_DROP
                                                                           : GST_PAD_PROBE_OK;
}

static void watch(pipeline *self, GstElement *bin)
{
    g_autoptr(GstElement) start = gst_bin_get_by_name(GST_BIN(bin), "start");
    g_autoptr(GstElement) end = gst_bin_get_by_name(GST_BIN(bin), "end");
    g_autoptr(GstElement) download = gst_bin_get_by_name(GST_BIN(bin), "download");
    if (download)
        gst_pad_add_probe(download->sinkpads->data,
                          GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, refuse_late_query,
                          NULL, NULL);
    if (start)
        gst_pad_add_probe(start->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, paint, NULL, NULL);
    if (end)
        gst_pad_add_probe(end->sinkpads->data,
                          GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check, self, NULL);
}

static char *input_caps(bool wide, bool planar)
{
    const int width = wide ? WIDE : NARROW;
    return g_strdup_printf("video/x-raw,format=%s,width=%d,height=%d,framerate=25/1,colorimetry=bt709",
                           planar ? "I420" : "NV12", width, width / 2);
}

/* Between two buffers, since capsfilter loses one that meets a change. */
static GstPadProbeReturn change_input(GstPad *pad, GstPadProbeInfo *probe G_GNUC_UNUSED, gpointer data)
{
    pipeline *self = data;
    const int wanted = g_atomic_int_get(&self->wanted_input);
    if (wanted == self->input)
        return GST_PAD_PROBE_OK;
    self->input = wanted;
    g_autofree char *caps = input_caps(wanted & 1, wanted & 2);
    gst_util_set_object_arg(G_OBJECT(GST_PAD_PARENT(pad)), "caps", caps);
    return GST_PAD_PROBE_OK;
}

char *source_description(void)
{
    g_autofree char *caps = input_caps(false, false);
    return g_strdup_printf("videotestsrc name=start pattern=black ! capsfilter name=input "
                           "caps-change-mode=delayed caps=%s ! %s ! identity",
                           caps, to_device());
}

char *sink_description(void)
{
    return g_strdup_printf(
        "%s name=download ! capsfilter caps=video/x-raw,format=NV12 ! fakesink name=end sync=false",
        from_device());
}

GstElement *pipeline_add(pipeline *self, const char *description)
{
    g_autoptr(GError) error = NULL;
    GstElement *bin = gst_parse_bin_from_description(description, TRUE, &error);
    ck_assert_msg(!error, "%s: %s", description, error ? error->message : "");
    watch(self, bin);
    ck_assert(gst_bin_add(GST_BIN(self->bin), bin));
    return bin;
}

pipeline *pipeline_new(int which)
{
    pipeline *self = g_new0(pipeline, 1);
    self->under_test = &subjects[which];
    g_autofree char *source = source_description();
    g_autofree char *sink = sink_description();
    g_autofree char *whole = g_strdup_printf("%s ! %s ! %s", source, subjects[which].description, sink);
    g_autoptr(GError) error = NULL;
    self->bin = gst_object_ref_sink(gst_parse_launch(whole, &error));
    ck_assert_msg(!error, "%s: %s", whole, error ? error->message : "");
    watch(self, self->bin);
    g_autoptr(GstElement) input = gst_bin_get_by_name(GST_BIN(self->bin), "input");
    gst_pad_add_probe(input->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, change_input, self, NULL);
    if (which != SUBJECT_MAP)
        pipeline_set(self, "subject::device", device_name());
    if (which == SUBJECT_STITCH)
        pipeline_set(self, "subject::rig", TWIN_CAMERAS);
    if (shared_context())
        gst_element_set_context(self->bin, shared_context());
    return self;
}

static void assert_no_fault(pipeline *self)
{
    for (GstMessage *message;
         (message = gst_bus_pop_filtered(GST_ELEMENT_BUS(self->bin), GST_MESSAGE_ERROR));) {
        g_autoptr(GError) error = NULL;
        g_autofree char *details = NULL;
        gst_message_parse_error(message, &error, &details);
        note_fault(self, g_strdup_printf("%s (%s)", error->message, g_strdelimit(details, "\n", ' ')));
        gst_message_unref(message);
    }
    const char *fault = g_atomic_pointer_get(&self->fault);
    if (fault)
        ck_abort_msg("%s: %s", self->under_test->description, fault);
}

void pipeline_free(pipeline *self)
{
    pipeline_change_state(self, GST_STATE_NULL);
    gst_object_unref(self->bin);
    g_free(self);
}

void pipeline_set(const pipeline *self, const char *path, const char *value)
{
    /* A bin's own lookup can miss a child while another comes or goes. */
    g_auto(GStrv) parts = g_strsplit(path, "::", 2);
    g_autoptr(GObject) child = G_OBJECT(gst_bin_get_by_name(GST_BIN(self->bin), parts[0]));
    g_autoptr(GObject) owner = NULL;
    GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(child), parts[1]);
    if (spec)
        owner = g_object_ref(child);
    else if (!gst_child_proxy_lookup(GST_CHILD_PROXY(child), parts[1], &owner, &spec))
        g_error("there is no property %s", path);
    gst_util_set_object_arg(owner, spec->name, strchr(value, '\n') ? temporary_file(value) : value);
}

void pipeline_set_input(pipeline *self, bool wide, bool planar)
{
    g_atomic_int_set(&self->wanted_input, wide | planar << 1);
}

void pipeline_change_state(pipeline *self, GstState state)
{
    gst_element_set_state(self->bin, state);
    const GstStateChangeReturn result =
        gst_element_get_state(self->bin, NULL, NULL, PATIENCE_SECONDS * GST_SECOND);
    assert_no_fault(self);
    ck_assert_int_eq(result, GST_STATE_CHANGE_SUCCESS);
}

void pipeline_await(pipeline *self, const int *counter, int more)
{
    const gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    for (const int goal = g_atomic_int_get(counter) + more; g_atomic_int_get(counter) < goal; g_usleep(200)) {
        assert_no_fault(self);
        if (g_get_monotonic_time() > deadline)
            ck_abort_msg("%s: the frames have stopped", self->under_test->description);
    }
    assert_no_fault(self);
}
