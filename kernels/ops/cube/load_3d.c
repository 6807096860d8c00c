/* LoadData's image-to-column form. Its matrix has a row for each window on the feature map. Along a row come the
 * groups of channels that fill a block, in each group the filter's taps, and in each tap the channels. A last group may
 * be narrower than a block. */
#include "ops/cube/cube.h"

#include <inttypes.h>
#include <string.h>

enum { X, Y };
enum { MAX_FIELD = 65535, MAX_MAP_SIDE = 32767, MAX_STRIDE = 63, MAX_FILTER = 511, LEAST_GROUP = 4 };
enum { DST, SRC, SRC_REST, OPERAND_COUNT };

struct image {
    const acsim_windows *windows;
    int64_t size[2], padding_before[2], positions[2];
    uint64_t groups, last_group_size; /* the whole groups, and the bytes of a narrower one */
    uint64_t group_stride, taps;
    uint8_t padding[BLOCK_SIZE];
};

/* The fractals that are loaded: `count` of each repeat, which starts `step` further on than the one before. */
struct span {
    uint64_t first, count, repeats, step;
};

struct job {
    struct image image;
    uint32_t bits;
    struct span rows, blocks; /* counted in rows, and in blocks of a row */
    uint64_t height, width;   /* in fractals, over all repeats */
    uint64_t offset, boundary;
    const uint8_t *l1;
};

static uint64_t span_at(const struct span *span, uint64_t i)
{
    return span->first + i / span->count * span->step + i % span->count;
}

static void check_windows(struct core *core, const acsim_windows *windows, uint32_t bits)
{
    static const char *const names[2][3] = {{"strideW", "filterW", "dilationFilterW"},
                                            {"strideH", "filterH", "dilationFilterH"}};
    for (int axis = X; axis <= Y; axis++) {
        require_range(core, names[axis][0], windows->stride[axis], 1, MAX_STRIDE);
        require_range(core, names[axis][1], windows->filter[axis], 0, MAX_FILTER);
        require_range(core, names[axis][2], windows->dilation[axis], 0, UINT8_MAX);
    }
    require_range(core, "kExtension", windows->columns, 0, MAX_FIELD);
    require_range(core, "mExtension", windows->rows, 0, MAX_FIELD);
    require_range(core, "kStartPt", windows->first_column, 0, MAX_FIELD);
    require_range(core, "mStartPt", windows->first_row, 0, MAX_MAP_SIDE);
    require_range(core, "channelSize", windows->channels, 0, MAX_FIELD);
    uint32_t per_block = BLOCK_SIZE * 8 / bits, rest = windows->channels % per_block;
    if (windows->first_column % per_block)
        core_fail(core, FINDING_BAD_ARGUMENT, "kStartPt is %u, which is not a multiple of %u", windows->first_column,
                  per_block);
    uint32_t least = bits == 4 ? 2 * LEAST_GROUP : LEAST_GROUP;
    if (rest && (rest < least || rest & (rest - 1)))
        core_fail(core, FINDING_BAD_ARGUMENT,
                  "channelSize is %u; what it leaves over a multiple of %u must be 0, or a power of two from %u",
                  windows->channels, per_block, least);
}

static struct image read_image(struct core *core, const acsim_windows *windows, uint32_t bits)
{
    uint64_t map = cube_register(core, windows->second_map ? ACSIM_SECOND_FEATURE_MAP : ACSIM_FEATURE_MAP);
    uint64_t pixel_size = windows->channels * bits / 8;
    struct image image = {windows, .groups = pixel_size / BLOCK_SIZE, .last_group_size = pixel_size % BLOCK_SIZE,
                          .taps = windows->filter[X] * windows->filter[Y]};
    for (int axis = X; axis <= Y; axis++) {
        image.size[axis] = bit_field(map, 16 * axis, 16);
        require_range(core, axis == X ? "l1W" : "l1H", image.size[axis], 0, MAX_MAP_SIDE);
        image.padding_before[axis] = bit_field(map, 32 + 16 * axis, 8);
        int64_t padded = image.padding_before[axis] + image.size[axis] + bit_field(map, 40 + 16 * axis, 8);
        int64_t reach = (windows->filter[axis] - INT64_C(1)) * windows->dilation[axis] + 1;
        if (image.size[axis] && reach > padded)
            core_fail(core, FINDING_BAD_ARGUMENT, "the filter spans %" PRId64 " pixels of a padded %s of %" PRId64,
                      reach, axis == X ? "width" : "height", padded);
        image.positions[axis] = (padded - reach) / windows->stride[axis] + 1;
    }
    image.group_stride = image.size[X] * image.size[Y] * BLOCK_SIZE;
    fill_operand(&(struct operand){.data = image.padding, .footprint.run_size = BLOCK_SIZE}, bits == 32 ? 4 : 2,
                 cube_register(core, ACSIM_LOAD_PADDING));
    return image;
}

static void plan_spans(const struct core *core, struct job *job)
{
    const acsim_windows *windows = job->image.windows;
    uint64_t repeat = cube_register(core, ACSIM_LOAD_REPEAT), per_block = BLOCK_SIZE * 8 / job->bits;
    job->rows = (struct span){windows->first_row, pieces_of(windows->rows, FRACTAL_ROWS) * FRACTAL_ROWS, 1};
    job->blocks = (struct span){windows->first_column / per_block, pieces_of(windows->columns, per_block), 1};
    struct span *repeated = bit_field(repeat, 24, 1) ? &job->blocks : &job->rows;
    repeated->repeats = bit_field(repeat, 16, 8);
    repeated->step = bit_field(repeat, 0, 16) * (repeated == &job->rows ? FRACTAL_ROWS : 1);
    job->height = job->rows.count * job->rows.repeats / FRACTAL_ROWS;
    job->width = job->blocks.count * job->blocks.repeats;
}

/* The pixel under a row's first tap. False for the rows that only fill up a fractal. */
static bool find_window(const struct job *job, uint64_t index, int64_t origin[2])
{
    const struct image *image = &job->image;
    int64_t row = span_at(&job->rows, index), position[2] = {row % image->positions[X], row / image->positions[X]};
    for (int axis = X; axis <= Y; axis++)
        origin[axis] = position[axis] * image->windows->stride[axis] - image->padding_before[axis];
    return index % job->rows.count < image->windows->rows && position[Y] < image->positions[Y];
}

/* The pixels [first, end) enclose all that the windows cover. */
static struct extent covered_pixels(const struct job *job)
{
    const struct image *image = &job->image;
    struct extent pixels = {INT64_MAX, 0};
    for (uint64_t row = 0; row < job->height * FRACTAL_ROWS; row++) {
        int64_t low[2], high[2];
        bool covers = find_window(job, row, low);
        for (int axis = X; axis <= Y; axis++) {
            high[axis] = low[axis] + (image->windows->filter[axis] - INT64_C(1)) * image->windows->dilation[axis];
            high[axis] = high[axis] < image->size[axis] ? high[axis] : image->size[axis] - 1;
            low[axis] = low[axis] > 0 ? low[axis] : 0;
            covers &= low[axis] <= high[axis];
        }
        int64_t first = low[Y] * image->size[X] + low[X], end = high[Y] * image->size[X] + high[X] + 1;
        pixels.first = covers && first < pixels.first ? first : pixels.first;
        pixels.end = covers && end > pixels.end ? end : pixels.end;
    }
    return pixels;
}

/* Turns the two operands into what lies before the boundary, and what is read from the start of L1. */
static void wrap_source(const struct job *job, struct operand *operands)
{
    struct operand *src = &operands[SRC], *rest = &operands[SRC_REST];
    const struct operand *head = src->footprint.run_size ? src : rest, *tail = rest->footprint.run_size ? rest : src;
    uint64_t first = head->local.offset, end = tail->local.offset + footprint_extent(&tail->footprint).end;
    if (!job->boundary || end <= job->boundary)
        return;
    uint64_t start = first % job->boundary, before = smaller(end - first, job->boundary - start);
    *src = aligned_to(local_operand("src", ACCESS_READ, acsim_local_at(ACSIM_L1, (void *)start), before), 0);
    *rest = local_operand("src", ACCESS_READ, acsim_local_at(ACSIM_L1, NULL), smaller(end - first - before, start));
}

static void describe_source(struct core *core, const struct job *job, acsim_local src, struct operand *operands)
{
    const struct image *image = &job->image;
    struct operand whole = operands[SRC] = operands[SRC_REST] = local_operand("src", ACCESS_READ, src, 0);
    struct extent pixels = covered_pixels(job);
    if (pixels.end == 0)
        return;
    uint64_t count = pixels.end - pixels.first, first_group = job->blocks.first / image->taps;
    uint64_t end_group = span_at(&job->blocks, job->width - 1) / image->taps + 1;
    if (first_group < image->groups) {
        operands[SRC] = operand_advanced(core, whole, first_group * image->group_stride + pixels.first * BLOCK_SIZE);
        operands[SRC].footprint = (struct footprint){
            count * BLOCK_SIZE, smaller(end_group, image->groups) - first_group, 0, image->group_stride};
    }
    if (end_group > image->groups && image->last_group_size) {
        operands[SRC_REST] =
            operand_advanced(core, whole, image->groups * image->group_stride + pixels.first * image->last_group_size);
        operands[SRC_REST].footprint.run_size = count * image->last_group_size;
        operands[SRC_REST].alignment = 0;
    }
    wrap_source(job, operands);
}

static const uint8_t *find_pixel(const struct job *job, const int64_t at[2], uint64_t group, uint64_t size)
{
    const struct image *image = &job->image;
    if (at[X] < 0 || at[X] >= image->size[X] || at[Y] < 0 || at[Y] >= image->size[Y])
        return image->padding;
    uint64_t offset = job->offset + group * image->group_stride + (at[Y] * image->size[X] + at[X]) * size;
    return job->l1 + (job->boundary ? offset % job->boundary : offset);
}

/* One tap of a group for 16 rows. */
static inline void gather_tap(const struct job *job, uint8_t *to, int64_t origins[FRACTAL_ROWS][2], uint64_t group,
                              uint32_t tap, uint64_t size)
{
    const acsim_windows *windows = job->image.windows;
    int64_t x = tap % windows->filter[X] * windows->dilation[X], y = tap / windows->filter[X] * windows->dilation[Y];
    for (int row = 0; row < FRACTAL_ROWS; row++) {
        int64_t at[2] = {origins[row][X] + x, origins[row][Y] + y};
        memcpy(to + row * BLOCK_SIZE,
               size && tap < job->image.taps ? find_pixel(job, at, group, size) : job->image.padding,
               size ? size : BLOCK_SIZE);
    }
}

static void gather_fractal(const struct job *job, uint8_t *to, int64_t origins[FRACTAL_ROWS][2], uint64_t index)
{
    const struct image *image = &job->image;
    uint64_t block = span_at(&job->blocks, index), whole = image->groups * image->taps, size = image->last_group_size;
    if (block < whole) {
        gather_tap(job, to, origins, block / image->taps, block % image->taps, BLOCK_SIZE);
        return;
    }
    for (uint64_t at = 0; at < BLOCK_SIZE; at += size ? size : BLOCK_SIZE)
        gather_tap(job, to + at, origins, image->groups, size ? ((block - whole) * BLOCK_SIZE + at) / size : 0, size);
}

/* Where the transposed matrix goes: its squares, and the two fractals of a square of 32-bit elements. */
struct placement {
    uint64_t down, across, half; /* bytes between neighbours in the matrix before it is transposed */
    uint64_t halves;             /* how many there are from top to bottom */
};

static struct placement place_transposed(const struct job *job, acsim_memory memory)
{
    uint64_t per_square = fractals_per_square(job->bits), squares = pieces_of(job->width, per_square);
    uint64_t halves = job->height * per_square;
    if (per_square == 2 && job->rows.count - job->image.windows->rows >= FRACTAL_ROWS / 2)
        halves--;
    if (memory == ACSIM_L0A)
        return (struct placement){per_square * FRACTAL_SIZE, job->height * per_square * FRACTAL_SIZE, FRACTAL_SIZE,
                                  halves};
    return (struct placement){per_square * squares * FRACTAL_SIZE, FRACTAL_SIZE, squares * FRACTAL_SIZE, halves};
}

static void load_transposed(const struct job *job, uint8_t *dst, int64_t origins[FRACTAL_ROWS][2], uint64_t down,
                            const struct placement *place)
{
    uint64_t per_square = fractals_per_square(job->bits);
    uint8_t square[2 * FRACTAL_SIZE], turned[sizeof square];
    for (uint64_t column = 0; column < job->width; column += per_square) {
        uint64_t gathered = smaller(job->width - column, per_square);
        for (uint64_t i = 0; i < gathered; i++)
            gather_fractal(job, square + i * FRACTAL_SIZE, origins, column + i);
        transpose_square(turned, FRACTAL_SIZE, square, job->bits);
        uint8_t *to = dst + down * place->down + column / per_square * place->across;
        for (uint64_t half = 0; half < per_square && down * per_square + half < place->halves; half++)
            memcpy(to + half * place->half, turned + half * FRACTAL_SIZE, FRACTAL_SIZE * gathered / per_square);
    }
}

static void load(const struct job *job, uint8_t *dst, const struct placement *place)
{
    for (uint64_t down = 0; down < job->height; down++) {
        int64_t origins[FRACTAL_ROWS][2];
        for (uint64_t row = 0; row < FRACTAL_ROWS; row++)
            if (!find_window(job, down * FRACTAL_ROWS + row, origins[row]))
                origins[row][Y] = INT32_MAX;
        if (place)
            load_transposed(job, dst, origins, down, place);
        for (uint64_t column = 0; !place && column < job->width; column++)
            gather_fractal(job, dst + (down * job->width + column) * FRACTAL_SIZE, origins, column);
    }
}

static struct operand describe_destination(const struct job *job, acsim_local dst, const struct placement *place)
{
    struct operand operand = aligned_to(local_operand("dst", ACCESS_WRITE, dst, 0), FRACTAL_SIZE);
    uint64_t squares = pieces_of(job->width, place ? fractals_per_square(job->bits) : 1);
    if (place && dst.memory == ACSIM_L0A)
        operand.footprint = (struct footprint){place->halves * FRACTAL_SIZE, squares, 0, place->across};
    else
        operand.footprint.run_size = (place ? place->halves : job->height) * squares * FRACTAL_SIZE;
    return operand;
}

void acsim_load_3d(acsim_local dst, acsim_local src, uint32_t element_bits, const acsim_windows *windows)
{
    struct core *core = CORE_ENTER("LoadData");
    if (!cube_runs_here(core))
        return;
    require_in_l0(core, dst, ACSIM_GM);
    require_in(core, "src", src, ACSIM_L1);
    require_load_bits(core, element_bits);
    bool transposes = windows->transpose || dst.memory == ACSIM_L0B;
    if (transposes && element_bits < 16)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s, which needs 16-bit or 32-bit elements",
                  dst.memory == ACSIM_L0B ? "a load into L0B transposes" : "enTranspose is set");
    check_windows(core, windows, element_bits);
    struct job job = {read_image(core, windows, element_bits), element_bits, .offset = src.offset,
                      .boundary = cube_register(core, ACSIM_LOAD_BOUNDARY), .l1 = core->memory[ACSIM_L1]};
    plan_spans(core, &job);
    if (!job.height || !job.width || !job.image.group_stride || !job.image.taps || !windows->channels)
        return;
    if (job.boundary && src.offset >= job.boundary)
        core_fail(core, FINDING_BAD_ARGUMENT, "src starts at offset %u of L1, past the boundary at %" PRIu64,
                  src.offset, job.boundary);

    struct placement transposed, *place = NULL;
    if (transposes)
        *(place = &transposed) = place_transposed(&job, dst.memory);
    struct operand operands[OPERAND_COUNT] = {describe_destination(&job, dst, place)};
    if (job.height * job.width <= 2 * L0_SIZE / FRACTAL_SIZE) /* anything larger fails the address check */
        describe_source(core, &job, src, operands);
    CORE_ISSUE(core, ACSIM_PIPE_MTE1, FLOW_PADDED, operands);
    load(&job, operands[DST].data, place);
}
