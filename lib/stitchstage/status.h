/* How calls report failure. The library never prints, exits or aborts. */
#ifndef STITCHSTAGE_STATUS_H
#define STITCHSTAGE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sst_status {
    SST_OK,
    SST_ERR_ARGUMENT,    /* A value is missing, out of range or at odds with another. */
    SST_ERR_UNSUPPORTED, /* The values are valid, but their combination cannot work. */
    SST_ERR_MEMORY,      /* Host or device memory ran out. */
    SST_ERR_NO_DEVICE,   /* No usable GPU or driver, or a build without CUDA. */
    SST_ERR_CUDA,        /* CUDA reported an error, possibly from earlier work on the stream. */
    SST_ERR_FILE,        /* A file cannot be read. */
    SST_ERR_SYNTAX,      /* A file's content is wrong; the message has its line. */
    SST_ERR_WRITE,       /* A file cannot be written. */
    SST_ERR_EXISTS,      /* A file would be replaced, and that was not asked for. */
} sst_status;

/* A few fixed words for `status`. Never NULL. */
const char *sst_status_message(sst_status status);

/* One sentence with the cause and the offending value of the calling thread's latest failure, or "" if
 * there was none. It stays valid until that thread's next call into the library. */
const char *sst_last_error(void);

/* For code built on the library, so that its callers have one place to look: sets the sentence that
 * sst_last_error returns. The arguments may include sst_last_error(), to put a failure in context. */
#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
void sst_set_error(const char *format, ...);

/* Sets the sentence and evaluates to `status`; a macro, so that compilers and analysers see that value. */
#define SST_FAIL(status, ...) (sst_set_error(__VA_ARGS__), (status))

/* Returns from the calling function unless `call` gives SST_OK. */
#define SST_TRY(call)                                                                                        \
    do {                                                                                                     \
        const sst_status sst_tried = (call);                                                                 \
        if (sst_tried != SST_OK)                                                                             \
            return sst_tried;                                                                                \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
