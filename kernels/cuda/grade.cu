/* Grades packed 8-bit RGB and subsampled YUV four pixels a thread, and everything else one at a time. */
#include "kernels/cuda/grade.h"

#include "kernels/cuda/check.h"
#include "kernels/cuda/grade_lookup.h"

enum {
    GROUP = 4,           /* Pixels side by side that a thread of a fast kernel grades. */
    FAST_THREADS = 1024, /* One such block stays on each multiprocessor, so it loads the cube once. */
    ANY_THREADS_X = 32,
    ANY_THREADS_Y = 8,
};

typedef void fast_kernel(grade_job job);

/* A thread's way through all groups of a frame, in steps of the whole launch. */
typedef struct group_walk {
    int x, y, step_x, step_y, columns;
} group_walk;

DEVICE_FN group_walk start_walk(const grade_job *job)
{
    const int columns = job->dst[0].width / GROUP;
    const int first = blockIdx.x * FAST_THREADS + threadIdx.x;
    const int step = gridDim.x * FAST_THREADS;
    return {first % columns, first / columns, step % columns, step / columns, columns};
}

DEVICE_FN void advance(group_walk *walk)
{
    walk->x += walk->step_x;
    walk->y += walk->step_y;
    if (walk->x >= walk->columns) {
        walk->x -= walk->columns;
        walk->y++;
    }
}

/* The start of a packed row, whichever component comes first. */
DEVICE_FN uint4 *packed_row(const sample_rows components[4], int y)
{
    return (uint4 *)(components[1].data - 1 + y * components[1].pitch);
}

/* The byte that `selector` picks, placed in the mantissa of 2^23, becomes a float without a conversion. */
DEVICE_FN float byte_value(uint32_t word, uint32_t selector)
{
    return float_from_bits(__byte_perm(word, bits_from_float(0x1p23F), selector)) - 0x1p23F;
}

template <cube_source source, bool tetrahedral> DEVICE_FN uint4 grade_words(const grade_job *job, uint4 group)
{
    const color_stage *stage = &job->color;
    const uint32_t src_red = job->src_format.plane[0].component[0];
    const uint32_t selector[3] = {0x7440 + src_red, 0x7441, 0x7442 - src_red};
    const uint32_t order = job->dst_format.plane[0].component[0] ? 0x5014 : 0x5410;
    const uint32_t opaque = stage->gain[COMPONENT_ALPHA] == 0 ? 0xFF00 : 0;
    uint32_t word[GROUP] = {group.x, group.y, group.z, group.w};
    float rgb[GROUP][3];
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        UNROLL
        for (int c = 0; c < 3; c++)
            rgb[i][c] = byte_value(word[i], selector[c]) * stage->matrix.row[c][c] + stage->matrix.row[c][3];
    }
    look_up_all<source, tetrahedral>(job, rgb);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        /* The colour is clamped already, and black is a whole code, so one sum scales and rounds it. */
        uint32_t code[3];
        UNROLL
        for (int c = 0; c < 3; c++)
            code[c] = bits_from_float(rgb[i][c] * stage->after_lut.row[c][c] +
                                      (stage->after_lut.row[c][3] + 0x1p23F));
        word[i] = __byte_perm(__byte_perm(code[0], code[1], 0x40),
                              __byte_perm(code[2], word[i], 0x70) | opaque, order);
    }
    return make_uint4(word[0], word[1], word[2], word[3]);
}

template <cube_source source, bool tetrahedral>
static __global__ void __launch_bounds__(FAST_THREADS, 1) grade_rgba(const __grid_constant__ grade_job job)
{
    const int height = job.dst[0].height;
    group_walk walk = start_walk(&job);
    uint4 next = __ldcs(packed_row(job.src, min(walk.y, height - 1)) + walk.x);
    prepare_cube<source>(&job.packed);
    while (walk.y < height) {
        const uint4 group = next;
        uint4 *to = packed_row(job.dst, walk.y) + walk.x;
        advance(&walk);
        next = __ldcs(packed_row(job.src, min(walk.y, height - 1)) + walk.x);
        __stcs(to, grade_words<source, tetrahedral>(&job, group));
    }
}

template <typename sample> struct __align__(GROUP * sizeof(sample)) sample_group
{
    sample at[GROUP];
};

template <typename sample> DEVICE_FN float sample_value(sample value)
{
    return float_from_bits(bits_from_float(0x1p23F) + value) - 0x1p23F;
}

/* Adds `weight` times a group's luma, with the sample before it and the one after if `count` has room. */
template <typename sample, int count>
DEVICE_FN void add_luma(float (&sum)[count], const sample_rows *luma, int x, int y, float weight)
{
    const int margin = (count - GROUP) / 2;
    const sample *row = (const sample *)row_of(luma, y);
    const sample_group<sample> group = *(const sample_group<sample> *)(row + x);
    UNROLL
    for (int i = 0; i < GROUP; i++)
        sum[margin + i] += sample_value(group.at[i]) * weight;
    if (margin) {
        sum[0] += sample_value(__ldg(row + max(x - 1, 0))) * weight;
        sum[count - 1] += sample_value(__ldg(row + min(x + GROUP, luma->width - 1))) * weight;
    }
}

template <typename sample> DEVICE_FN float chroma_at(const sample_rows *chroma, const char *row, int x)
{
    return sample_value(__ldg((const sample *)row + (unsigned)(x * chroma->step)));
}

/* Gives a group's luma positions their chroma. Going up, the filter's last tap has no weight. */
template <typename sample>
DEVICE_FN void sample_at_luma(const grade_job *job, int x, int y, float (&yuv)[GROUP][3])
{
    const regrid *in_x = &job->in_x[LUMA_GRID][CHROMA_GRID];
    const regrid *in_y = &job->in_y[LUMA_GRID][CHROMA_GRID];
    const int column[4] = {max(x / 2 - 1, 0), x / 2, x / 2 + 1, min(x / 2 + 2, job->src[1].width - 1)};
    const int tap = regrid_weights(in_y, y)[0] == 0;
    const float *weight = regrid_weights(in_y, y) + tap;
    float luma[GROUP] = {};
    add_luma<sample>(luma, &job->src[0], x, y, 1.0F);
    UNROLL
    for (int c = 1; c < 3; c++) {
        const char *upper = row_of(&job->src[c], regrid_first(in_y, y) + tap);
        const char *lower = row_of(&job->src[c], regrid_first(in_y, y) + tap + 1);
        float mixed[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            mixed[i] = chroma_at<sample>(&job->src[1], upper, column[i]) * weight[0] +
                       chroma_at<sample>(&job->src[1], lower, column[i]) * weight[1];
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            const int first = i / 2 + i % 2;
            yuv[i][c] =
                mixed[first] * in_x->weight[i % 2][i % 2] + mixed[first + 1] * in_x->weight[i % 2][i % 2 + 1];
            yuv[i][0] = luma[i];
        }
    }
}

/* Gives a group's two chroma positions, in chroma row `y`, their luma. */
template <typename sample>
DEVICE_FN void sample_at_chroma(const grade_job *job, int x, int y, float (&yuv)[2][3])
{
    const regrid *in_x = &job->in_x[CHROMA_GRID][LUMA_GRID];
    const regrid *in_y = &job->in_y[CHROMA_GRID][LUMA_GRID];
    float luma[GROUP + 2] = {};
    if (in_y->down) {
        UNROLL
        for (int tap = 0; tap < REGRID_TAPS; tap++)
            add_luma<sample>(luma, &job->src[0], x, regrid_first(in_y, y) + tap, in_y->weight[0][tap]);
    } else {
        add_luma<sample>(luma, &job->src[0], x, y, 1.0F);
    }
    UNROLL
    for (int i = 0; i < 2; i++) {
        yuv[i][0] = regrid_sum(luma + 2 * i, in_x->weight[0]);
        UNROLL
        for (int c = 1; c < 3; c++)
            yuv[i][c] = chroma_at<sample>(&job->src[1], row_of(&job->src[c], y), x / 2 + i);
    }
}

template <cube_source source, bool tetrahedral, int count>
DEVICE_FN void yuv_to_graded_rgb(const grade_job *job, float (&colors)[count][3])
{
    UNROLL
    for (int i = 0; i < count; i++)
        apply_matrix(&job->color.matrix, colors[i]);
    look_up_all<source, tetrahedral>(job, colors);
}

DEVICE_FN uint32_t stored_code(const grade_job *job, int component, const float rgb[3])
{
    const float code = matrix_row(&job->color.after_lut, component, rgb);
    return nearest_code(code, job->color.high[component]) << job->dst_format.bit_shift;
}

DEVICE_FN void store_luma(const grade_job *job, int x, int y, const float (&rgb)[GROUP][3])
{
    char *row = job->dst[0].data + y * job->dst[0].pitch;
    uint32_t code[GROUP];
    UNROLL
    for (int i = 0; i < GROUP; i++)
        code[i] = stored_code(job, 0, rgb[i]);
    const uint2 pairs = make_uint2(code[0] + (code[1] << 16), code[2] + (code[3] << 16));
    if (job->dst_format.sample == SST_SAMPLE_U8)
        *(uint32_t *)(row + x) = __byte_perm(pairs.x, pairs.y, 0x6420);
    else
        *(uint2 *)(row + 2 * x) = pairs;
}

DEVICE_FN void store_chroma(const grade_job *job, int x, int y, const float (&rgb)[2][3])
{
    UNROLL
    for (int c = 1; c < 3; c++) {
        char *row = job->dst[c].data + y * job->dst[c].pitch;
        UNROLL
        for (int i = 0; i < 2; i++) {
            const unsigned index = (x / 2 + i) * job->dst[1].step;
            if (job->dst_format.sample == SST_SAMPLE_U8)
                ((uint8_t *)row)[index] = (uint8_t)stored_code(job, c, rgb[i]);
            else
                ((uint16_t *)row)[index] = (uint16_t)stored_code(job, c, rgb[i]);
        }
    }
}

/* Walks the chroma rows, and grades the luma rows of each with it. */
template <typename sample, cube_source source, bool tetrahedral>
static __global__ void __launch_bounds__(FAST_THREADS, 1) grade_yuv(const __grid_constant__ grade_job job)
{
    const int shift_y = job.dst_format.plane[1].shift_y;
    prepare_cube<source>(&job.packed);
    for (group_walk walk = start_walk(&job); walk.y < job.dst[1].height; advance(&walk)) {
        const int x = walk.x * GROUP;
        __builtin_assume(x >= 0);
        float at_chroma[2][3];
        sample_at_chroma<sample>(&job, x, walk.y, at_chroma);
        yuv_to_graded_rgb<source, tetrahedral>(&job, at_chroma);
        store_chroma(&job, x, walk.y, at_chroma);
#pragma unroll 1
        for (int y = walk.y << shift_y; y < min((walk.y + 1) << shift_y, job.dst[0].height); y++) {
            float at_luma[GROUP][3];
            sample_at_luma<sample>(&job, x, y, at_luma);
            yuv_to_graded_rgb<source, tetrahedral>(&job, at_luma);
            store_luma(&job, x, y, at_luma);
        }
    }
}

DEVICE_FN float sample_component(const grade_job *job, int component, int grid, int x, int y)
{
    const sample_rows *rows = &job->src[component];
    const sst_sample sample = job->src_format.sample;
    if (!rows->data)
        return 0;
    if (grid == LUMA_GRID && rows->grid == LUMA_GRID)
        return load_sample(sample, rows->data + y * rows->pitch, x * rows->step);
    const regrid *in_x = &job->in_x[grid][rows->grid];
    const regrid *in_y = &job->in_y[grid][rows->grid];
    float sum = 0;
#pragma unroll 1
    for (int tap = 0; tap < REGRID_TAPS; tap++) {
        const float weight = regrid_weights(in_y, y)[tap];
        if (weight == 0)
            continue;
        const char *row = row_of(rows, regrid_first(in_y, y) + tap);
        float line[REGRID_TAPS];
        UNROLL
        for (int i = 0; i < REGRID_TAPS; i++)
            line[i] = load_sample(sample, row,
                                  clamp_int(regrid_first(in_x, x) + i, 0, rows->width - 1) * rows->step);
        sum += weight * regrid_sum(line, regrid_weights(in_x, x));
    }
    return sum;
}

/* Any formats, from luma column `first_x` on. */
template <int grid> static __global__ void grade_any(const __grid_constant__ grade_job job, int first_x)
{
    const int x = (first_x >> grid) + blockIdx.x * ANY_THREADS_X + threadIdx.x;
    const int y = blockIdx.y * ANY_THREADS_Y + threadIdx.y;
    if (x >= job.dst[grid].width || y >= job.dst[grid].height)
        return;
    float pixel[4];
    UNROLL
    for (int c = 0; c < 4; c++)
        pixel[c] = sample_component(&job, c, grid, x, y);
    convert_pixel_by_lut(&job.color, pixel);
    UNROLL
    for (int c = 0; c < 4; c++) {
        const sample_rows *rows = &job.dst[c];
        if (rows->data && rows->grid == grid)
            store_code(&job.dst_format, rows->data + y * rows->pitch, x * rows->step, pixel[c]);
    }
}

static bool groups_align(const sst_format_info *format, const sample_rows components[4])
{
    const sample_rows *first = &components[format->plane[0].component[0]];
    return ((uintptr_t)first->data | (uintptr_t)first->pitch) % (GROUP * first->step * format->sample_size) ==
           0;
}

static bool is_rgba(const sst_format_info *format)
{
    return format->sample == SST_SAMPLE_U8 && format->plane[0].channels == 4;
}

static bool keeps_chroma_grid(const grade_job *job)
{
    const regrid *in_y = &job->in_y[CHROMA_GRID][CHROMA_GRID];
    return job->dst[1].grid == CHROMA_GRID && job->src[1].grid == CHROMA_GRID &&
           regrid_copies(&job->in_x[CHROMA_GRID][CHROMA_GRID]) && regrid_copies(in_y);
}

template <cube_source source, bool tetrahedral> static fast_kernel *kernel_for_formats(const grade_job *job)
{
    if (is_rgba(&job->dst_format) && is_rgba(&job->src_format))
        return grade_rgba<source, tetrahedral>;
    if (!keeps_chroma_grid(job))
        return NULL;
    return job->src_format.sample == SST_SAMPLE_U8 ? grade_yuv<uint8_t, source, tetrahedral>
                                                   : grade_yuv<uint16_t, source, tetrahedral>;
}

template <cube_source source> static fast_kernel *kernel_for(const grade_job *job)
{
    return job->color.lut.tetrahedral ? kernel_for_formats<source, true>(job)
                                      : kernel_for_formats<source, false>(job);
}

/* Grades the whole groups of every row if a fast kernel can, and tells how many columns those are. */
static sst_status launch_fast(const grade_job *job, sst_stream stream, int *columns)
{
    int device, multiprocessors, shared_limit;
    TRY(cuda_check(cudaGetDevice(&device), "find the GPU"));
    TRY(cuda_check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
                   "query the GPU"));
    TRY(cuda_check(cudaDeviceGetAttribute(&shared_limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                   "query the GPU"));
    const int packed_size = job->packed.count * (int)sizeof(uint32_t);
    /* Packing then moves no colour by over half a code of 10 bits, nor by over half of the destination's. */
    const bool packs = job->packed.span * job->color.high[0] <= 1023.0F;
    const bool shares = packs && packed_size <= shared_limit;
    fast_kernel *kernel = shares  ? kernel_for<PACKED_IN_SHARED>(job)
                          : packs ? kernel_for<PACKED_IN_GLOBAL>(job)
                                  : kernel_for<FLOATS_IN_GLOBAL>(job);
    const int groups = job->dst[0].width / GROUP;
    if (!kernel || groups == 0)
        return SST_OK;
    if (shares)
        TRY(cuda_check(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_limit),
            "reserve shared memory for a LUT"));
    const int blocks = min_int(multiprocessors, divide_up(groups * job->dst[1].height, FAST_THREADS));
    kernel<<<blocks, FAST_THREADS, shares ? packed_size : 0, stream>>>(*job);
    *columns = groups * GROUP;
    return cuda_check(cudaGetLastError(), "launch a LUT kernel");
}

template <int grid> static sst_status launch_any(const grade_job *job, int first_x, sst_stream stream)
{
    const sample_rows *rows = &job->dst[grid];
    const dim3 blocks(divide_up(rows->width - (first_x >> grid), ANY_THREADS_X),
                      divide_up(rows->height, ANY_THREADS_Y));
    grade_any<grid><<<blocks, dim3(ANY_THREADS_X, ANY_THREADS_Y), 0, stream>>>(*job, first_x);
    return cuda_check(cudaGetLastError(), "launch a LUT kernel");
}

sst_status cuda_grade(const grade_job *job, sst_stream stream)
{
    int done = 0;
    if (groups_align(&job->dst_format, job->dst) && groups_align(&job->src_format, job->src))
        TRY(launch_fast(job, stream, &done));
    if (done == job->dst[0].width)
        return SST_OK;
    TRY(launch_any<LUMA_GRID>(job, done, stream));
    return job->dst[1].grid == CHROMA_GRID ? launch_any<CHROMA_GRID>(job, done, stream) : SST_OK;
}
