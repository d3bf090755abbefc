/* Converts a band that needs no filter along its rows, which spares the scaler's transposes. */
#pragma once

#include "kernels/cpu/runs.h"
#include "kernels/cpu/scale_band.h"

typedef struct pointwise_band {
    const scale_job *job;
    const scale_grid *grid;
    int top, bottom;
} pointwise_band;

/* `stored` has a bit for each component that is needed. */
MATH_FN void convert_run(samples *restrict pixels, const color_stage *restrict color, unsigned stored,
                         int count)
{
    if (color->joint)
        apply_matrix_to_run(color->matrix, pixels, count);
    for (int c = 0; c < 4; c++) {
        float *of = pixels->of[c];
        const int needed = stored >> c & 1 ? count : 0;
        if (color->joint && c != COMPONENT_ALPHA) {
            for (int i = 0; i < needed; i++)
                of[i] = clamp_code(color, c, of[i]);
        } else {
            for (int i = 0; i < needed; i++)
                of[i] = convert_component(color, c, of[i]);
        }
    }
}

MATH_FN void move_run(bool storing, const sst_format_info *format, sst_plane memory,
                      const sst_plane_info *layout, samples *pixels, int x, int y, int count)
{
    const ptrdiff_t element_size = (ptrdiff_t)layout->channels * format->sample_size;
    char *first = (char *)memory.data + y * memory.pitch + x * element_size;
    prefetch_bytes(first + STEPS_AHEAD * (RUN * element_size), RUN * element_size);
    move_row(storing, format, layout, first, pixels, 0, count);
}

MATH_FN void convert_band(const pointwise_band *band, int index, int worker)
{
    (void)index;
    (void)worker;
    const scale_job *job = band->job;
    const scale_grid *grid = band->grid;
    const unsigned stored = stored_components(grid);
    samples pixels = {0}; /* Components that the source lacks must be finite. */
    for (int y = band->top; y < band->bottom; y++) {
        for (int x = 0; x < grid->width; x += RUN) {
            const int count = min_int(RUN, grid->width - x);
            for (const scale_input *in = grid->input; in < grid->input + grid->inputs; in++)
                move_run(false, &job->src_format, in->memory, &in->layout, &pixels, x, y, count);
            convert_run(&pixels, &job->color, stored, count);
            for (const scale_output *out = grid->output; out < grid->output + grid->outputs; out++)
                move_run(true, &job->dst_format, out->memory, &out->layout, &pixels, x, y, count);
        }
    }
}

/* For a pointwise grid, and a colour stage without a LUT. */
VECTOR_TASK(pointwise_task, convert_band)
