/* Inserts under a mask or the alpha test, in bands of rows. */
#include "kernels/cpu/crop.h"

#include "kernels/cpu/pool.h"

enum { BAND_ROWS = 16 };

typedef struct paste_work {
    const paste_job *job;
    int first_band[MOST_PASTED_PIECES];
} paste_work;

MATH_FN void paste_rows(const paste_job *job, located_piece at, sst_sample sample, bool alpha_test, int first)
{
    for (int row = first; row < min_int(first + BAND_ROWS, at.part.rows); row++)
        for (int column = 0; column < at.columns; column++)
            paste_element(job, &at, sample, alpha_test, column, row);
}

static void paste_band(void *context, int band, int worker)
{
    (void)worker;
    const paste_work *work = context;
    /* The compiler knows that no store to a pixel changes a local copy. */
    const paste_job job = *work->job;
    const int index = piece_of_work(work->first_band, job.count, band);
    const located_piece at = job.pieces[index];
    const int first = (band - work->first_band[index]) * BAND_ROWS;
    if (job.alpha_test && job.format.sample == SST_SAMPLE_U8)
        paste_rows(&job, at, SST_SAMPLE_U8, true, first);
    else if (job.alpha_test)
        paste_rows(&job, at, SST_SAMPLE_U16, true, first);
    else if (job.format.sample == SST_SAMPLE_U8)
        paste_rows(&job, at, SST_SAMPLE_U8, false, first);
    else if (job.format.sample == SST_SAMPLE_U16)
        paste_rows(&job, at, SST_SAMPLE_U16, false, first);
    else
        paste_rows(&job, at, job.format.sample, false, first);
}

void cpu_paste(const paste_job *job, sst_pool *pool)
{
    paste_work work = {.job = job};
    int bands = 0;
    for (int i = 0; i < job->count; i++) {
        work.first_band[i] = bands;
        bands += divide_up(job->pieces[i].part.rows, BAND_ROWS);
    }
    pool_run(pool, paste_band, &work, bands);
}
