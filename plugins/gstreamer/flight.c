#include "plugins/gstreamer/flight.h"

#include "plugins/gstreamer/cuda_memory.h"

/* Waking the reaper takes longer than the work on several small frames, so more of those may be in flight. */
enum { MOST_DEPTH = 12, BYTES_IN_FLIGHT = 128 << 20 };

typedef struct Slot {
    sst_event done;
    GstBufferList *buffers;
} Slot;

struct PanoFlight {
    GstObject *context;
    GThreadPool *reaper; /* One thread, so slots come free in order. */
    Slot slots[MOST_DEPTH];
    int next;
    GMutex lock;
    GCond landed;
    int count;
};

/* A failure here is left to the streaming thread, whose next call reports it too. */
static void reap(gpointer item, gpointer data)
{
    Slot *slot = item;
    PanoFlight *flight = data;
    pano_context_push(flight->context);
    (void)sst_event_wait(slot->done);
    pano_context_pop(flight->context);
    gst_clear_buffer_list(&slot->buffers);

    g_mutex_lock(&flight->lock);
    flight->count--;
    g_cond_broadcast(&flight->landed);
    g_mutex_unlock(&flight->lock);
}

static void wait_for_at_most(PanoFlight *flight, int count)
{
    g_mutex_lock(&flight->lock);
    while (flight->count > count)
        g_cond_wait(&flight->landed, &flight->lock);
    g_mutex_unlock(&flight->lock);
}

PanoFlight *pano_flight_new(GstObject *context)
{
    PanoFlight *flight = g_new0(PanoFlight, 1);
    flight->context = context;
    flight->reaper = g_thread_pool_new(reap, flight, 1, TRUE, NULL);
    g_mutex_init(&flight->lock);
    g_cond_init(&flight->landed);
    return flight;
}

sst_status pano_flight_add(PanoFlight *flight, GstBufferList *buffers, sst_stream stream, sst_event *done)
{
    const gsize fitting = BYTES_IN_FLIGHT / MAX(gst_buffer_list_calculate_size(buffers), 1);
    wait_for_at_most(flight, (int)CLAMP(fitting, PANO_FLIGHT_DEPTH, MOST_DEPTH) - 1);
    Slot *slot = &flight->slots[flight->next];
    sst_status status = slot->done ? SST_OK : sst_event_create(&slot->done);
    if (status == SST_OK)
        status = sst_event_record(slot->done, stream);
    if (status != SST_OK) {
        gst_buffer_list_unref(buffers);
        return status;
    }
    *done = slot->done;
    slot->buffers = buffers;
    flight->next = (flight->next + 1) % MOST_DEPTH;
    g_mutex_lock(&flight->lock);
    flight->count++;
    g_mutex_unlock(&flight->lock);
    g_thread_pool_push(flight->reaper, slot, NULL);
    return SST_OK;
}

void pano_flight_drain(PanoFlight *flight)
{
    wait_for_at_most(flight, 0);
}

void pano_flight_free(PanoFlight *flight)
{
    g_thread_pool_free(flight->reaper, FALSE, TRUE);
    for (int i = 0; i < MOST_DEPTH; i++)
        sst_event_destroy(flight->slots[i].done);
    g_cond_clear(&flight->landed);
    g_mutex_clear(&flight->lock);
    g_free(flight);
}
