/* Copies and fills pieces. A thread stores one aligned 16-byte chunk on each of a few rows, and builds it
 * from the two aligned chunks of the source that hold its bytes, so no offset or pitch leaves the fast path.
 */
#include "kernels/cuda/check.h"
#include "kernels/cuda/crop.h"

enum {
    BLOCK_THREADS = 256,
    CHUNK = 16,
    /* Rows are divided from a boundary of this many bytes, so that warps write whole sectors. Rows this far
     * apart are also aligned alike at any pitch, which lets a thread work out its shifts and edges once. */
    SECTOR = 32,
    /* Source chunks that a thread has in flight. */
    LOADS = 4,
    /* Parameters take host time by their size, so a single window has a kernel of its own. Every driver
     * that runs CUDA 13 takes more than 4 KB of them. */
    FEW_PIECES = 20,
    MANY_PIECES = CUDART_VERSION >= 13000 ? MOST_PIECES + SST_MAX_PLANES : 84,
};

template <int CAPACITY> struct piece_table {
    code_lanes lanes;
    int count;
    int first_block[CAPACITY];
    int chunks[CAPACITY]; /* Across a row; 0 for a piece that takes a thread a sample. */
    piece pieces[CAPACITY];
};

MATH_FN int rows_per_thread(int taps)
{
    return max_int(LOADS / taps, 1);
}

/* A thread's share of a piece. */
typedef struct strip {
    int row;        /* The first; the others follow at steps of SECTOR. */
    int offset;     /* Of the chunk in its row. The first chunk may start before the row. */
    int start, end; /* The chunk's bytes that are in the row. */
} strip;

static __device__ __forceinline__ strip strip_of(const piece *part, int chunks, int rows, unsigned thread)
{
    const int group = (int)(thread / chunks);
    strip own;
    own.row = (group & -SECTOR) * rows + (group & (SECTOR - 1));
    const unsigned address = (unsigned)(uintptr_t)part->dst + (unsigned)own.row * part->dst_pitch;
    own.offset = (int)(thread % chunks * CHUNK - address % SECTOR);
    own.start = max(-own.offset, 0);
    own.end = min(part->row_size - own.offset, (int)CHUNK);
    return own;
}

typedef struct chunk_pair {
    uint4 low, high;
} chunk_pair;

static __device__ __forceinline__ int misalignment(const uint8_t *address)
{
    return (int)((uintptr_t)address % CHUNK);
}

/* Loads only the aligned chunks that hold a byte that the strip needs. */
static __device__ __forceinline__ chunk_pair load_pair(const uint8_t *aligned, int shift, strip own,
                                                       bool wanted)
{
    chunk_pair pair = {};
    if (wanted && shift + own.start < CHUNK)
        pair.low = __ldg((const uint4 *)aligned);
    if (wanted && shift + own.end > CHUNK)
        pair.high = __ldg((const uint4 *)aligned + 1);
    return pair;
}

static __device__ __forceinline__ void shift_pair(uint32_t out[4], chunk_pair pair, int shift)
{
    uint32_t words[8] = {pair.low.x,  pair.low.y,  pair.low.z,  pair.low.w,
                         pair.high.x, pair.high.y, pair.high.z, pair.high.w};
    UNROLL
    for (int i = 0; i < 6; i++)
        words[i] = shift & 8 ? words[i + 2] : words[i];
    UNROLL
    for (int i = 0; i < 5; i++)
        words[i] = shift & 4 ? words[i + 1] : words[i];
    UNROLL
    for (int i = 0; i < 4; i++)
        out[i] = __funnelshift_r(words[i], words[i + 1], shift * 8);
}

/* Stores a chunk on each row, or only the strip's bytes if it lies on an end of the row. */
template <int ROWS>
static __device__ __forceinline__ void store_strip(const piece *part, strip own, const uint32_t (*words)[4])
{
    uint8_t *to = piece_destination(part, own.row) + own.offset;
    const ptrdiff_t step = (ptrdiff_t)SECTOR * part->dst_pitch;
    const int rows_left = part->rows - own.row;
    if (own.end - own.start == CHUNK) {
        UNROLL
        for (int r = 0; r < ROWS; r++)
            if (r * SECTOR < rows_left)
                __stwb((uint4 *)(to + r * step),
                       make_uint4(words[r][0], words[r][1], words[r][2], words[r][3]));
        return;
    }
    const unsigned wanted = (1U << own.end) - (1U << own.start);
    UNROLL
    for (int w = 0; w < 4; w++) {
        const unsigned bytes = wanted >> 4 * w & 15;
        if (bytes == 15) {
            UNROLL
            for (int r = 0; r < ROWS; r++)
                if (r * SECTOR < rows_left)
                    ((uint32_t *)(to + r * step))[w] = words[r][w];
            continue;
        }
        for (unsigned left = bytes; left; left &= left - 1) {
            const int b = __ffs((int)left) - 1;
            UNROLL
            for (int r = 0; r < ROWS; r++)
                if (r * SECTOR < rows_left)
                    to[r * step + 4 * w + b] = (uint8_t)(words[r][w] >> 8 * b);
        }
    }
}

static __device__ __forceinline__ bool strip_is_empty(const piece *part, strip own)
{
    return own.row >= part->rows || own.start >= own.end;
}

static __device__ __forceinline__ void fill_strip(const piece *part, strip own)
{
    const uint64_t bytes = pattern_at(part->pattern, own.offset);
    uint32_t words[LOADS][4];
    UNROLL
    for (int i = 0; i < LOADS * 4; i++)
        words[i / 4][i % 4] = (uint32_t)(bytes >> i % 2 * 32);
    store_strip<LOADS>(part, own, words);
}

template <int TAPS>
static __device__ __forceinline__ void copy_strip(const piece *part, code_lanes lanes, strip own)
{
    constexpr int ROWS = LOADS > TAPS ? LOADS / TAPS : 1;
    const uint8_t *from[TAPS];
    UNROLL
    for (int t = 0; t < TAPS; t++)
        from[t] = piece_source(part, own.row) + own.offset + tap_offset(part, t);
    chunk_pair pairs[ROWS][TAPS];
    UNROLL
    for (int i = 0; i < ROWS * TAPS; i++) {
        const int r = i / TAPS;
        const int shift = misalignment(from[i % TAPS]);
        pairs[r][i % TAPS] = load_pair(from[i % TAPS] - shift + (ptrdiff_t)r * SECTOR * part->src_pitch,
                                       shift, own, r == 0 || r * SECTOR < part->rows - own.row);
    }
    uint32_t words[ROWS][4];
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        uint32_t shifted[4][4] = {};
        UNROLL
        for (int t = 0; t < TAPS; t++)
            shift_pair(shifted[t], pairs[r][t], misalignment(from[t]));
        UNROLL
        for (int w = 0; w < 4; w++) {
            const uint32_t tap[4] = {shifted[0][w], shifted[1][w], shifted[2][w], shifted[3][w]};
            words[r][w] = mean_of_taps(lanes, tap, TAPS);
        }
    }
    store_strip<ROWS>(part, own, words);
}

template <int CAPACITY>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    copy_kernel(const __grid_constant__ piece_table<CAPACITY> table)
{
    const int index = piece_of_work(table.first_block, table.count, (int)blockIdx.x);
    const piece part = table.pieces[index];
    const int chunks = table.chunks[index];
    const unsigned thread = (blockIdx.x - table.first_block[index]) * BLOCK_THREADS + threadIdx.x;
    if (chunks == 0) {
        const unsigned byte = thread * table.lanes.sample_size;
        if (byte / part.row_size < part.rows)
            copy_piece_sample(&part, table.lanes, (int)(byte / part.row_size), (int)(byte % part.row_size));
        return;
    }
    const int taps = piece_taps(&part);
    const strip own = strip_of(&part, chunks, rows_per_thread(taps), thread);
    if (strip_is_empty(&part, own))
        return;
    if (piece_is_fill(&part))
        fill_strip(&part, own);
    else if (taps == 1)
        copy_strip<1>(&part, table.lanes, own);
    else if (taps == 2)
        copy_strip<2>(&part, table.lanes, own);
    else
        copy_strip<4>(&part, table.lanes, own);
}

/* Where the source's planes end, if that is inside a chunk. */
typedef struct ragged_ends {
    int count;
    uintptr_t end[SST_MAX_PLANES];
} ragged_ends;

static ragged_ends ragged_ends_of(const sst_frame *src)
{
    ragged_ends ends = {};
    for (int p = 0; p < sst_format_describe(src->format)->planes; p++) {
        const uintptr_t end = (uintptr_t)src->plane[p].data +
                              (sst_frame_rows(src, p) - 1) * src->plane[p].pitch + sst_frame_row_size(src, p);
        if (end % CHUNK)
            ends.end[ends.count++] = end;
    }
    return ends;
}

static bool row_meets_ragged_end(const piece *part, int row, const ragged_ends *ends)
{
    const uintptr_t last = (uintptr_t)piece_source(part, row + max_int(part->next_y, 0)) +
                           max_int(part->next_x, 0) + part->row_size - 1;
    for (int i = 0; i < ends->count; i++)
        if (last / CHUNK == ends->end[i] / CHUNK)
            return true;
    return false;
}

/* A plane's last chunk may reach past its allocation, so the rows that need it go sample by sample. */
static int rows_in_chunks(const piece *part, const ragged_ends *ends)
{
    if (piece_is_fill(part))
        return part->rows;
    int rows = part->row_size < CHUNK ? 0 : part->rows;
    while (rows > 0 && row_meets_ragged_end(part, rows - 1, ends))
        rows--;
    return rows;
}

static int chunks_across(const piece *part)
{
    const int lead = part->dst_pitch % SECTOR ? SECTOR - 1 : (int)((uintptr_t)part->dst % SECTOR);
    return divide_up(lead + part->row_size, SECTOR) * (SECTOR / CHUNK);
}

/* The row groups that are not empty: see strip_of. */
static int row_groups(const piece *part)
{
    const int band = SECTOR * rows_per_thread(piece_taps(part));
    return part->rows / band * SECTOR + min_int(part->rows % band, SECTOR);
}

template <int CAPACITY> struct table_builder {
    piece_table<CAPACITY> table;
    int blocks;
    sst_stream stream;
};

template <int CAPACITY> static sst_status launch(table_builder<CAPACITY> *builder)
{
    if (builder->blocks == 0)
        return SST_OK;
    void *arguments[] = {&builder->table};
    const cudaError_t error = cudaLaunchKernel((const void *)copy_kernel<CAPACITY>, builder->blocks,
                                               BLOCK_THREADS, arguments, 0, builder->stream);
    builder->table.count = builder->blocks = 0;
    return cuda_check(error, "launch the copy");
}

template <int CAPACITY>
static sst_status add_piece(table_builder<CAPACITY> *builder, const piece *part, int chunks)
{
    piece_table<CAPACITY> *table = &builder->table;
    if (part->rows == 0)
        return SST_OK;
    if (table->count == CAPACITY)
        TRY(launch(builder));
    table->first_block[table->count] = builder->blocks;
    table->chunks[table->count] = chunks;
    table->pieces[table->count++] = *part;
    const int threads =
        chunks ? chunks * row_groups(part) : part->row_size / table->lanes.sample_size * part->rows;
    builder->blocks += divide_up(threads, BLOCK_THREADS);
    return SST_OK;
}

template <int CAPACITY>
static sst_status copy_pieces(const piece *pieces, int count, const sst_frame *src, sst_stream stream)
{
    table_builder<CAPACITY> builder = {};
    builder.table.lanes = lanes_of(sst_format_describe(src->format));
    builder.stream = stream;
    const ragged_ends ends = ragged_ends_of(src);
    /* Means take longest, and chroma comes last: going backwards starts them first. */
    for (int i = count - 1; i >= 0; i--) {
        piece top = pieces[i];
        piece rest = top;
        top.rows = (uint16_t)rows_in_chunks(&top, &ends);
        rest.rows -= top.rows;
        rest.dst += (ptrdiff_t)top.rows * top.dst_pitch;
        rest.src += (ptrdiff_t)top.rows * top.src_pitch;
        TRY(add_piece(&builder, &rest, 0));
        TRY(add_piece(&builder, &top, chunks_across(&top)));
    }
    return launch(&builder);
}

sst_status cuda_copy_pieces(const piece *pieces, int count, const sst_frame *src, sst_stream stream)
{
    return count <= FEW_PIECES ? copy_pieces<FEW_PIECES + SST_MAX_PLANES>(pieces, count, src, stream)
                               : copy_pieces<MANY_PIECES>(pieces, count, src, stream);
}
