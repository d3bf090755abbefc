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
} sst_status;

/* A few fixed words for `status`. Never NULL. */
const char *sst_status_message(sst_status status);

/* One sentence with the cause and the offending value of the calling thread's latest failure, or "" if
 * there was none. It stays valid until that thread's next call into the library. */
const char *sst_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
