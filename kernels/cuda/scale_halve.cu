/* Halves a frame with a filter of four taps. Its weights are the same everywhere, so a thread takes a few
 * rows of one vector from memory to memory, without a tile. */
#include "kernels/cuda/check.h"
#include "kernels/cuda/early_launch.h"
#include "kernels/cuda/scale_samples.h"
#include "kernels/cuda/scale_tile.h"

enum {
    THREAD_ROWS = 2,
    SOURCE_ROWS = 2 * THREAD_ROWS + 2,
    THREADS_ACROSS = 64,
    THREADS_DOWN = 2,
    LEAST_BLOCKS = 8, /* On a multiprocessor. */
};

typedef struct halved_plane {
    sst_plane from, to;
    sst_plane_info layout;
    int width, height; /* Of the source. */
    int first_block_row;
    float across[HALVING_TAPS], down[HALVING_TAPS];
} halved_plane;

typedef struct halving_job {
    sst_format_info format;
    color_stage color;
    bool wrap;
    int planes;
    halved_plane plane[SST_MAX_PLANES];
} halving_job;

/* The bytes of a source row that a thread takes. */
MATH_FN constexpr int vector_size(int channels)
{
    return channels == 3 ? 24 : 16;
}

/* A thread's vector of one source row, and the pixel to each side. */
template <sst_sample SAMPLE, int CHANNELS> struct source_row {
    static constexpr int WORDS = vector_size(CHANNELS) / 4;
    static constexpr int SAMPLES = vector_size(CHANNELS) / size_of(SAMPLE);
    uint32_t word[WORDS + 4]; /* With room for add_sample to look ahead. */
    uint32_t side[2][4];
};

/* Where those lie, in bytes. */
typedef struct row_places {
    unsigned own, side[2];
} row_places;

template <sst_sample SAMPLE, int CHANNELS>
DEVICE_FN void load_row(source_row<SAMPLE, CHANNELS> *row, const char *line, row_places place)
{
    constexpr int PIXEL_SIZE = CHANNELS * size_of(SAMPLE);
    const auto own = *(const packet<uint32_t, row->WORDS> *)(line + place.own);
    UNROLL
    for (int i = 0; i < row->WORDS; i++)
        row->word[i] = own.at[i];
    UNROLL
    for (int s = 0; s < 2; s++) {
        const char *pixel = line + place.side[s];
        if constexpr (PIXEL_SIZE == 8) {
            const uint2 both = *(const uint2 *)pixel;
            row->side[s][0] = both.x;
            row->side[s][1] = both.y;
        } else if constexpr (PIXEL_SIZE == 3) {
            /* At a vector's end, a pixel starts or ends a word. */
            row->side[s][0] = *(const uint32_t *)(line + (place.side[s] & ~3U)) >> 8 * (place.side[s] % 4);
        } else if constexpr (PIXEL_SIZE == 4) {
            row->side[s][0] = *(const uint32_t *)pixel;
        } else {
            row->side[s][0] = PIXEL_SIZE == 2 ? *(const uint16_t *)pixel : *(const uint8_t *)pixel;
        }
    }
}

/* Sample `index` of the halved vector. */
template <sst_sample SAMPLE, int CHANNELS>
DEVICE_FN float filter_across(const source_row<SAMPLE, CHANNELS> &row, const float weight[HALVING_TAPS],
                              int index)
{
    constexpr int PER_WORD = 4 / size_of(SAMPLE);
    const int channel = index % CHANNELS;
    float sum = -0.0F;
    UNROLL
    for (int t = 0; t < HALVING_TAPS; t++) {
        const int tap = 2 * (index - channel) + (t - 1) * CHANNELS + channel;
        if (tap < 0 || tap >= row.SAMPLES)
            sum = add_sample<SAMPLE>(sum, row.side[tap >= 0], channel, weight[t]);
        else
            sum = add_sample<SAMPLE>(sum, row.word + tap / PER_WORD, tap % PER_WORD, weight[t]);
    }
    return sum;
}

template <sst_sample SAMPLE> DEVICE_FN uint32_t encode(const halving_job *job, int component, float sum)
{
    if (SAMPLE != SST_SAMPLE_U8)
        return stored_bits(&job->format, SAMPLE, convert_component(&job->color, component, sum));
    /* Clamping to 0..1 costs nothing. */
    const float level = __saturatef(sum * (job->color.gain[component] * (1.0F / UINT8_MAX)) +
                                    job->color.offset[component] * (1.0F / UINT8_MAX));
    return round_to_low_bits(level * UINT8_MAX);
}

template <sst_sample SAMPLE, int CHANNELS>
DEVICE_FN void halve_plane(const halving_job *job, const halved_plane *plane)
{
    constexpr int PIXEL_SIZE = CHANNELS * size_of(SAMPLE);
    constexpr int PIXELS = vector_size(CHANNELS) / PIXEL_SIZE;
    constexpr int SAMPLES = PIXELS / 2 * CHANNELS;
    const int x = (int)(blockIdx.x * THREADS_ACROSS + threadIdx.x) * PIXELS;
    const int top = (int)((blockIdx.y - plane->first_block_row) * THREADS_DOWN + threadIdx.y) * THREAD_ROWS;
    if (x >= plane->width || 2 * top >= plane->height)
        return;
    const row_places place = {(unsigned)x * PIXEL_SIZE,
                              {(unsigned)column_within(x - 1, plane->width, job->wrap) * PIXEL_SIZE,
                               (unsigned)column_within(x + PIXELS, plane->width, job->wrap) * PIXEL_SIZE}};
    wait_for_earlier_kernel();
    source_row<SAMPLE, CHANNELS> row[SOURCE_ROWS] = {};
    UNROLL
    for (int r = 0; r < SOURCE_ROWS; r++)
        load_row(&row[r], row_at(plane->from, clamp_int(2 * top - 1 + r, 0, plane->height - 1)), place);
    float sum[THREAD_ROWS][SAMPLES] = {};
    UNROLL
    for (int n = 0; n < SOURCE_ROWS * SAMPLES; n++) {
        const int r = n / SAMPLES;
        const float across = filter_across(row[r], plane->across, n % SAMPLES);
        if (r >= 2)
            sum[r / 2 - 1][n % SAMPLES] += across * plane->down[2 + r % 2];
        if (r / 2 < THREAD_ROWS)
            sum[r / 2][n % SAMPLES] += across * plane->down[r % 2];
    }
    UNROLL
    for (int r = 0; r < THREAD_ROWS; r++) {
        packet<sample_bits<SAMPLE>, SAMPLES> codes;
        UNROLL
        for (int i = 0; i < SAMPLES; i++)
            codes.at[i] = encode<SAMPLE>(job, plane->layout.component[i % CHANNELS], sum[r][i]);
        if (2 * (top + r) < plane->height)
            *(decltype(codes) *)(row_at(plane->to, top + r) + place.own / 2) = codes;
    }
}

template <sst_sample SAMPLE>
static __global__ void __launch_bounds__(THREADS_ACROSS *THREADS_DOWN, LEAST_BLOCKS)
    halve(const __grid_constant__ halving_job job)
{
    const halved_plane *plane = &job.plane[entry_of_block_row(job.plane, job.planes)];
    const int channels = plane->layout.channels;
    if (channels == 1) {
        halve_plane<SAMPLE, 1>(&job, plane);
    } else if constexpr (SAMPLE == SST_SAMPLE_U8 || SAMPLE == SST_SAMPLE_U16) {
        if (channels == 2)
            halve_plane<SAMPLE, 2>(&job, plane);
        else if (channels == 4)
            halve_plane<SAMPLE, 4>(&job, plane);
        else if constexpr (SAMPLE == SST_SAMPLE_U8)
            halve_plane<SAMPLE, 3>(&job, plane);
    }
}

/* False unless the part suits. */
static bool plan_plane(halved_plane *plane, const scale_grid *grid, const sst_format_info *format)
{
    const scale_input *input = grid->input;
    const int size = vector_size(input->layout.channels);
    *plane = {
        input->memory, grid->output->memory, grid->output->layout, input->x.size, input->y.size, 0, {}, {}};
    return find_halving_weights(plane->across, &input->x, grid->width, DENORMAL_GAIN) &&
           find_halving_weights(plane->down, &input->y, grid->height,
                                sample_is_float(format->sample) ? 1 : 1 / DENORMAL_SUM) &&
           plane->width * plane->layout.channels * format->sample_size % size == 0 &&
           is_aligned(plane->from, size & -size) && is_aligned(plane->to, (size & -size) / 2);
}

sst_status try_halving(const scale_launch *launch, sst_stream stream, bool *launched)
{
    static void (*const kernels[])(halving_job) = {halve<SST_SAMPLE_U8>, halve<SST_SAMPLE_U16>,
                                                   halve<SST_SAMPLE_F16>, halve<SST_SAMPLE_F32>};
    const sst_format_info *format = &launch->dst_format;
    halving_job job = {*format, launch->color, launch->part->grid.input->x.wrap, launch->parts, {}};
    dim3 blocks(1, 0);
    *launched = false;
    for (int p = 0; p < launch->parts; p++) {
        halved_plane *plane = &job.plane[p];
        if (format->sample != launch->src_format.sample || !plan_plane(plane, &launch->part[p].grid, format))
            return SST_OK;
        const int vectors =
            plane->width * plane->layout.channels * format->sample_size / vector_size(plane->layout.channels);
        plane->first_block_row = (int)blocks.y;
        blocks.x = max_int((int)blocks.x, divide_up(vectors, THREADS_ACROSS));
        blocks.y += divide_up(plane->height / 2, THREAD_ROWS * THREADS_DOWN);
    }
    *launched = true;
    return cuda_check(launch_early((const void *)kernels[format->sample], blocks,
                                   dim3(THREADS_ACROSS, THREADS_DOWN), &job, stream),
                      "launch the scale kernel");
}
