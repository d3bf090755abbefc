/* What the GStreamer examples share: building a pipeline and playing it to its end. */
#pragma once

#include <gst/gst.h>
#include <stdlib.h>

static inline GstElement *build(const char *description)
{
    GError *error = NULL;
    GstElement *pipeline = gst_parse_launch(description, &error);
    if (!error)
        return pipeline;
    g_printerr("%s\n", error->message);
    exit(EXIT_FAILURE);
}

static inline void set_location(GstElement *pipeline, const char *name, const char *path)
{
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
    g_object_set(element, "location", path, NULL);
}

/* Returns main's exit status. */
static inline int play(GstElement *pipeline)
{
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                                           GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS)
        return EXIT_SUCCESS;
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(end, &error, NULL);
    g_printerr("%s\n", error->message);
    return EXIT_FAILURE;
}
