/* Linked into a copy of the command, this makes allocation number SST_FAILING_ALLOCATION of the command and
 * the FFmpeg bridge fail, and creates the file SST_FAILURE_MARK when it does. */
#include <errno.h>
#include <fcntl.h>
#include <libavutil/bprint.h>
#include <libavutil/error.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool may_allocate(void)
{
    static atomic_long attempts;
    const char *failing = getenv("SST_FAILING_ALLOCATION");
    const char *mark = getenv("SST_FAILURE_MARK");
    if (!failing || !mark || ++attempts != strtol(failing, NULL, 10))
        return true;
    close(creat(mark, 0600));
    errno = ENOMEM;
    return false;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker chooses these names. */
#define STAND_IN(type, failure, name, parameters, ...)                                                       \
    type __real_##name parameters;                                                                           \
    type __wrap_##name parameters                                                                            \
    {                                                                                                        \
        return may_allocate() ? __real_##name(__VA_ARGS__) : failure;                                        \
    }
#define ALLOCATOR(...) STAND_IN(void *, NULL, __VA_ARGS__)

ALLOCATOR(malloc, (size_t size), size)
ALLOCATOR(calloc, (size_t count, size_t size), count, size)
ALLOCATOR(av_malloc, (size_t size), size)
ALLOCATOR(av_strdup, (const char *text), text)
ALLOCATOR(av_strndup, (const char *text, size_t size), text, size)
ALLOCATOR(av_strireplace, (const char *text, const char *from, const char *to), text, from, to)
ALLOCATOR(av_buffer_create, (void *data, size_t size, void *release, void *opaque, int flags), data, size,
          release, opaque, flags)
ALLOCATOR(av_buffer_pool_init2, (size_t size, void *opaque, void *make, void *release), size, opaque, make,
          release)
ALLOCATOR(av_buffer_pool_get, (void *pool), pool)
ALLOCATOR(av_buffer_ref, (void *buffer), buffer)
ALLOCATOR(av_fifo_alloc2, (size_t count, size_t size, unsigned flags), count, size, flags)
ALLOCATOR(av_frame_alloc, (void), )
ALLOCATOR(av_frame_clone, (void *frame), frame)
ALLOCATOR(av_packet_alloc, (void), )
ALLOCATOR(av_packet_clone, (void *packet), packet)
ALLOCATOR(avcodec_alloc_context3, (void *codec), codec)
ALLOCATOR(avcodec_parameters_alloc, (void), )
ALLOCATOR(avformat_alloc_context, (void), )
ALLOCATOR(avformat_new_stream, (void *format, void *codec), format, codec)
STAND_IN(int, AVERROR(ENOMEM), av_thread_message_queue_alloc, (void *queue, unsigned count, unsigned size),
         queue, count, size)
STAND_IN(int, AVERROR(ENOMEM), av_dict_copy, (void *to, void *from, int flags), to, from, flags)
STAND_IN(int, AVERROR(ENOMEM), av_dict_parse_string,
         (void *to, const char *text, const char *equals, const char *comma, int flags), to, text, equals,
         comma, flags)
STAND_IN(int, EAGAIN, pthread_create, (void *thread, void *settings, void *run, void *data), thread, settings,
         run, data)

char *__wrap_av_asprintf(const char *format, ...)
{
    AVBPrint text;
    char *result = NULL;
    va_list arguments;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    va_start(arguments, format);
    av_vbprintf(&text, format, arguments);
    va_end(arguments);
    av_bprint_finalize(&text, may_allocate() ? &result : NULL);
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
