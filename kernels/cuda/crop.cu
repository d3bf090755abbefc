/* Copies and fills many pieces in one launch. Each block finds its piece in a table among the parameters. */
#include "kernels/cuda/check.h"
#include "kernels/cuda/crop.h"
#include "kernels/cuda/early_launch.h"
#include "kernels/cuda/strip.h"

enum {
    BLOCK_THREADS = 128,
    /* Parameters take time by their size, so there is a kernel for each of these numbers of pieces. Every
     * driver that runs CUDA 13 takes more than 4 KB of them. */
    PLAIN_WINDOW_PIECES = 8,
    WINDOW_PIECES = 23,
    BATCH_PIECES = 76,
    LONG_BATCH_PIECES = CUDART_VERSION >= 13000 ? MOST_PIECES + SST_MAX_PLANES : BATCH_PIECES,
    SLOTS = 256,
};

/* The blocks that a multiprocessor can hold, at least. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
enum { FULL_OCCUPANCY = 2048 / BLOCK_THREADS };
#else
enum { FULL_OCCUPANCY = 1024 / BLOCK_THREADS };
#endif

typedef struct table_entry {
    piece part;
    unsigned across;     /* Strips in a row; 0 for a piece that takes a thread a sample. */
    unsigned reciprocal; /* Just under 2^32 / across, which saves a division. */
} table_entry;

/* A window's few pieces each start on a whole slot of blocks, so one load finds a block's piece. A batch has
 * too many for that: it searches, and takes two rows a thread to pay for it. */
template <int CAPACITY> constexpr bool HAS_SLOTS = CAPACITY <= WINDOW_PIECES;
template <int CAPACITY> constexpr int STRIP_ROWS = HAS_SLOTS<CAPACITY> ? 1 : 2;

template <int CAPACITY> struct piece_table {
    code_lanes lanes;
    int count;
    int slot_shift; /* A slot is 1 << slot_shift blocks. */
    uint8_t entry_of_slot[HAS_SLOTS<CAPACITY> ? SLOTS : 1];
    int first_block[CAPACITY];
    table_entry entries[CAPACITY];
};

STRIP_FN strip strip_of_thread(const table_entry *entry, int strip_rows, unsigned thread)
{
    const unsigned down = __umulhi(thread, entry->reciprocal);
    const unsigned across = thread - down * entry->across;
    const bool one_short = across >= entry->across;
    return strip_at(&entry->part, strip_rows, (int)(one_short ? across - entry->across : across),
                    (int)down + one_short);
}

template <int CAPACITY>
static __global__ void __launch_bounds__(BLOCK_THREADS,
                                         HAS_SLOTS<CAPACITY> ? FULL_OCCUPANCY : FULL_OCCUPANCY * 3 / 4)
    copy_kernel(const __grid_constant__ piece_table<CAPACITY> table)
{
    const int index = HAS_SLOTS<CAPACITY> ? table.entry_of_slot[blockIdx.x >> table.slot_shift]
                                          : piece_of_work(table.first_block, table.count, (int)blockIdx.x);
    const table_entry entry = table.entries[index];
    const piece *part = &entry.part;
    const unsigned thread = (blockIdx.x - table.first_block[index]) * BLOCK_THREADS + threadIdx.x;
    const strip own = strip_of_thread(&entry, STRIP_ROWS<CAPACITY>, thread);
    wait_for_earlier_kernel();
    if (entry.across) {
        write_strip<STRIP_ROWS<CAPACITY>>(part, table.lanes, own);
        return;
    }
    const unsigned byte = thread * table.lanes.sample_size;
    if (byte / part->row_size < part->rows)
        copy_piece_sample(part, table.lanes, (int)(byte / part->row_size), (int)(byte % part->row_size));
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

template <int CAPACITY> struct table_builder {
    piece_table<CAPACITY> table;
    int blocks[CAPACITY];
    sst_stream stream;
};

/* Numbers the blocks piece after piece, and returns how many there are. */
template <int CAPACITY> static int lay_out(piece_table<CAPACITY> *table, const int *blocks)
{
    int needed = 0;
    for (int i = 0; i < table->count; i++)
        needed += blocks[i];
    table->slot_shift = 0;
    while (HAS_SLOTS<CAPACITY> && (needed >> table->slot_shift) + table->count > SLOTS)
        table->slot_shift++;
    int slot = 0;
    int end = 0;
    for (int i = 0; i < table->count; i++) {
        const int slots = ((blocks[i] - 1) >> table->slot_shift) + 1;
        table->first_block[i] = slot << table->slot_shift;
        if (HAS_SLOTS<CAPACITY>)
            memset(table->entry_of_slot + slot, i, (size_t)slots);
        slot += slots;
        end = table->first_block[i] + blocks[i];
    }
    return end;
}

template <int CAPACITY> static sst_status launch(table_builder<CAPACITY> *builder)
{
    piece_table<CAPACITY> *table = &builder->table;
    if (table->count == 0)
        return SST_OK;
    const int blocks = lay_out(table, builder->blocks);
    const cudaError_t error =
        launch_early((const void *)copy_kernel<CAPACITY>, blocks, BLOCK_THREADS, table, builder->stream);
    table->count = 0;
    return cuda_check(error, "launch the copy");
}

template <int CAPACITY>
static sst_status add_piece(table_builder<CAPACITY> *builder, const piece *part, int across)
{
    piece_table<CAPACITY> *table = &builder->table;
    if (part->rows == 0)
        return SST_OK;
    if (table->count == CAPACITY)
        TRY(launch(builder));
    const int threads = across ? across * strips_down(part, STRIP_ROWS<CAPACITY>)
                               : part->row_size / table->lanes.sample_size * part->rows;
    builder->blocks[table->count] = divide_up(threads, BLOCK_THREADS);
    table->entries[table->count++] = {*part, (unsigned)across, across ? UINT32_MAX / across : 0};
    return SST_OK;
}

template <int CAPACITY>
static sst_status copy_pieces(const piece *pieces, int count, code_lanes lanes, ragged_ends ends,
                              sst_stream stream)
{
    table_builder<CAPACITY> builder = {};
    builder.table.lanes = lanes;
    builder.stream = stream;
    /* Means take longest, and chroma comes last: going backwards starts them first. */
    for (int i = count - 1; i >= 0; i--) {
        piece top = pieces[i];
        piece rest = top;
        top.rows = (uint16_t)rows_in_chunks(&top, &ends);
        rest.rows -= top.rows;
        rest.dst += (ptrdiff_t)top.rows * top.dst_pitch;
        rest.src += (ptrdiff_t)top.rows * top.src_pitch;
        TRY(add_piece(&builder, &rest, 0));
        TRY(add_piece(&builder, &top, strips_across(&top)));
    }
    return launch(&builder);
}

sst_status cuda_copy_pieces(const piece *pieces, int count, const sst_frame *src, sst_stream stream)
{
    /* A ragged end may add a piece for each plane. */
    const ragged_ends ends = ragged_ends_of(src);
    const code_lanes lanes = lanes_of(sst_format_describe(src->format));
    if (count + ends.count <= PLAIN_WINDOW_PIECES)
        return copy_pieces<PLAIN_WINDOW_PIECES>(pieces, count, lanes, ends, stream);
    if (count + ends.count <= WINDOW_PIECES)
        return copy_pieces<WINDOW_PIECES>(pieces, count, lanes, ends, stream);
    if (count + ends.count <= BATCH_PIECES)
        return copy_pieces<BATCH_PIECES>(pieces, count, lanes, ends, stream);
    return copy_pieces<LONG_BATCH_PIECES>(pieces, count, lanes, ends, stream);
}
