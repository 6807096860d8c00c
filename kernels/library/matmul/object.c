/* Setting a Matmul object up: its role, its tiling and its inputs. */
#include "library/matmul/matmul.h"
#include "ops/cube/product.h"
#include "ops/move/move.h"

#include <stdlib.h>
#include <string.h>

static const char *const setters[ACSIM_INPUT_COUNT] = {"SetTensorA", "SetTensorB", "SetBias", "SetQuantVector",
                                                       "SetSparseIndex"};

struct matmul_scratch *matmul_scratch(struct core *core)
{
    if (!core->matmul_scratch)
        core->matmul_scratch = aligned_alloc(64, sizeof *core->matmul_scratch);
    if (!core->matmul_scratch)
        core_fail(core, FINDING_KERNEL_FAULT, "the host is out of memory");
    return core->matmul_scratch;
}

static void check_tiling(struct core *core, const acsim_matmul *mm, bool has_bias)
{
    struct tiling_rules rules = {&mm->kind->types, .has_bias = has_bias, .large_loads = mm->kind->large_loads};
    for (int memory = 0; memory < ACSIM_MEMORY_COUNT; memory++)
        rules.sizes[memory] = core->chip->memory_size[memory];
    char reason[ACSIM_REASON_SIZE];
    if (!types_are_valid(rules.types, has_bias, reason))
        core_fail(core, FINDING_BAD_ARGUMENT, "%s", reason);
    if (!tiling_is_valid(&mm->tiling, &rules, reason))
        core_fail(core, FINDING_BAD_ARGUMENT, "invalid tiling: %s", reason);
}

static void take_tiling(struct core *core, acsim_matmul *mm, const acsim_cube_tiling *given)
{
    const acsim_cube_tiling *constants = mm->kind->constants;
    acsim_cube_tiling *tiling = &mm->tiling;
    *tiling = given ? *given : (acsim_cube_tiling){0};
    if (constants) {
#define TAKE_CONSTANT(type, name) tiling->name = constants->name == -1 ? tiling->name : constants->name;
        ACSIM_CUBE_TILING_FIELDS(TAKE_CONSTANT)
#undef TAKE_CONSTANT
    }
    mm->tiled = given || tiling->singleCoreM;
    if (!mm->tiled)
        return;
    check_tiling(core, mm, false);
    mm->single = (acsim_mnk){tiling->singleCoreM, tiling->singleCoreN, tiling->singleCoreK};
    mm->stored_m = tiling->M;
    mm->stored_n = mm->stored_c_width = tiling->N;
    mm->stored_ka = tiling->Ka;
    mm->stored_kb = tiling->Kb;
    mm->batches_a = mm->batches_b = tiling->BatchNum;
    mm->next_block = 0;
}

static void take_role(struct core *core, acsim_matmul *mm, const acsim_matmul_kind *kind)
{
    if (core->chip->arch != ACSIM_DAV_2201)
        core_fail(core, FINDING_UNSUPPORTED, "acsim does not implement Matmul on %s", core->chip->name);
    bool on_vector = core_kind() == ACSIM_CORE_VECTOR;
    mm->kind = kind;
    if (!kind->client)
        mm->role = on_vector ? ROLE_IDLE : ROLE_CUBE;
    else if (kind->dual_master && !core->launch->implicit)
        mm->role = on_vector ? ROLE_DUAL_VECTOR : ROLE_DUAL_CUBE;
    else
        mm->role = kind->shared && core->sub_block ? ROLE_FOLLOWER : ROLE_CLIENT;
}

static void require_both_kinds(struct core *core)
{
    acsim_kernel_type type = core->launch->kernel.type;
    if (!kernel_vector_cores_per_block(type))
        core_fail(core, FINDING_DEADLOCK,
                  "the cube core waits for requests, but this kernel has no vector core; define ASCENDC_CUBE_ONLY");
    if (!kernel_cube_cores_per_block(type))
        core_fail(core, FINDING_DEADLOCK, "a Matmul object needs a cube core, and this kernel has none");
}

/* The number that picks a client's flags and its copies of UB. */
static uint8_t next_instance(struct core *core)
{
    /* An implicit core runs one kernel after another. */
    if (core->matmul.clients >= MOST_CLIENTS && !core->launch->implicit)
        core_fail(core, FINDING_BAD_ARGUMENT, "a kernel may register at most %d Matmul objects", MOST_CLIENTS);
    return core->matmul.clients++ % MOST_CLIENTS;
}

bool acsim_matmul_register(acsim_matmul *mm, const acsim_matmul_kind *kind, const acsim_cube_tiling *tiling,
                           const void *system_workspace)
{
    struct core *core = CORE_ENTER("REGIST_MATMUL_OBJ");
    bool registered = mm->kind != NULL;
    take_role(core, mm, kind);
    if (mm->role == ROLE_IDLE)
        return true;
    if (kind->client && !core->launch->implicit)
        require_both_kinds(core);
    if (is_client(mm) && core_kind() == ACSIM_CORE_CUBE)
        return true;
    if (is_client(mm) && !system_workspace && !core->launch->implicit)
        core_warn(core, FINDING_BAD_ARGUMENT, "the system workspace is null, and a device keeps the requests there");
    if (kind->client && !registered)
        mm->instance = next_instance(core);
    mm->sub_block = core->sub_block;
    take_tiling(core, mm, tiling);
    return false;
}

void acsim_matmul_init(acsim_matmul *mm, const acsim_matmul_kind *kind, const acsim_cube_tiling *tiling)
{
    struct core *core = CORE_ENTER("Init");
    if (kind->client && !mm->kind)
        core_fail(core, FINDING_BAD_ARGUMENT, "without ASCENDC_CUBE_ONLY, REGIST_MATMUL_OBJ must come first");
    take_role(core, mm, kind);
    take_tiling(core, mm, tiling);
    require_tiled(core, mm);
}

void require_tiled(struct core *core, const acsim_matmul *mm)
{
    if (!mm->tiled)
        core_fail(core, FINDING_BAD_ARGUMENT, "the object has no tiling: give it one with REGIST_MATMUL_OBJ or Init");
}

void acsim_matmul_set_stored(acsim_matmul *mm, int m, int n, int ka, int kb, int c_width)
{
    mm->stored_m = m;
    mm->stored_n = n;
    mm->stored_ka = ka;
    mm->stored_kb = kb;
    mm->stored_c_width = c_width ? c_width : n;
    /* A client sends this call as a message of its own, which drops what the next request had gathered. */
    for (int id = ACSIM_INPUT_A; id <= ACSIM_INPUT_B && is_client(mm); id++)
        mm->inputs[id].given &= mm->inputs[id].sent;
}

void acsim_matmul_set_share(acsim_matmul *mm, int m, int n, int k)
{
    mm->single = (acsim_mnk){m == -1 ? mm->single.m : m, n == -1 ? mm->single.n : n, k == -1 ? mm->single.k : k};
}

/* The device sends the whole tensor through GM, so the program may reuse it at once. */
static void copy_from_ub(struct core *core, const acsim_matmul *mm, acsim_matmul_input_id id, acsim_local tensor)
{
    if (!is_client(mm) || id > ACSIM_INPUT_BIAS)
        core_fail(core, FINDING_BAD_ARGUMENT, "the tensor is in UB, which a cube core cannot read");
    struct operand operands[] = {local_operand("the tensor", ACCESS_READ, tensor, tensor.size)};
    chain_pipes(core, ACSIM_PIPE_V, ACSIM_PIPE_MTE3);
    CORE_ISSUE(core, ACSIM_PIPE_MTE3, FLOW_MIXED, operands);
    memcpy(matmul_scratch(core)->copies[mm->instance][id], operands[0].data, tensor.size);
}

static void check_input(struct core *core, const acsim_matmul *mm, acsim_matmul_input_id id, acsim_memory memory,
                        bool transposed)
{
    const acsim_matmul_types *types = &mm->kind->types;
    const acsim_matrix_type *type = id == ACSIM_INPUT_A ? &types->a : id == ACSIM_INPUT_B ? &types->b : &types->bias;
    if (id > ACSIM_INPUT_BIAS)
        return;
    if (memory != ACSIM_GM && memory != memory_of(type))
        core_fail(core, FINDING_BAD_ARGUMENT, "the tensor is in %s, and its MatmulType says %s", memory_name(memory),
                  memory_name(memory_of(type)));
    if (transposed && id == ACSIM_INPUT_A && type->dtype == ACSIM_I4)
        core_fail(core, FINDING_BAD_ARGUMENT, "an A of int4b_t cannot be transposed");
    if (transposed && !type->transposed && acsim_dtype_bits(type->dtype) != 16)
        core_warn(core, FINDING_BAD_ARGUMENT, "a transposed matrix of %s needs ISTRANS in its MatmulType",
                  acsim_dtype_name(type->dtype));
    if (id == ACSIM_INPUT_BIAS && !mm->tiling.isBias)
        core_fail(core, FINDING_BAD_ARGUMENT, "isBias is 0 in the tiling: call EnableBias(true) on the host");
    if (id == ACSIM_INPUT_BIAS)
        check_tiling(core, mm, true);
}

static void set_input(struct core *core, acsim_matmul *mm, acsim_matmul_input_id id, acsim_matmul_input input)
{
    require_range(core, "the input", id, 0, ACSIM_INPUT_COUNT - 1);
    if (id <= ACSIM_INPUT_B) {
        mm->next_block = mm->fetched = 0;
        mm->buffered = false;
    }
    mm->inputs[id] = input;
    mm->has_quant_scalar &= id != ACSIM_INPUT_SCALES;
}

void acsim_matmul_set_input(acsim_matmul *mm, acsim_matmul_input_id id, acsim_place place, bool transposed)
{
    struct core *core = CORE_ENTER(setters[(unsigned)id < ACSIM_INPUT_COUNT ? id : 0]);
    set_input(core, mm, id, (acsim_matmul_input){.place = place, .given = true, .transposed = transposed});
    require_tiled(core, mm);
    if (!computes_here(mm))
        return;
    check_input(core, mm, id, place.local.memory, transposed);
    if (place.local.memory == ACSIM_UB)
        copy_from_ub(core, mm, id, place.local);
}

void acsim_matmul_set_scalar(acsim_matmul *mm, acsim_matmul_input_id id, uint32_t bits)
{
    struct core *core = CORE_ENTER(setters[id == ACSIM_INPUT_B]);
    require_range(core, "the input", id, ACSIM_INPUT_A, ACSIM_INPUT_B);
    require_tiled(core, mm);
    acsim_dtype type = mm->kind->types.a.dtype;
    if (type != ACSIM_F16 && type != ACSIM_F32)
        core_fail(core, FINDING_BAD_ARGUMENT, "a scalar input must be half or float, not %s", acsim_dtype_name(type));
    set_input(core, mm, id, (acsim_matmul_input){.given = true, .is_scalar = true, .scalar = bits});
}

void acsim_matmul_disable_bias(acsim_matmul *mm)
{
    mm->inputs[ACSIM_INPUT_BIAS].given = false;
}

void acsim_matmul_set_quant_scalar(acsim_matmul *mm, uint64_t scalar)
{
    mm->inputs[ACSIM_INPUT_SCALES].given = false;
    mm->has_quant_scalar = true;
    mm->quant_scalar = scalar;
}

void acsim_matmul_set_hf32(acsim_matmul *mm, bool on, int32_t rounding)
{
    require_range(CORE_ENTER("SetHF32"), "transMode", rounding, 0, 1);
    mm->hf32 = !on ? HF32_OFF : rounding ? HF32_TIES_TO_ZERO : HF32_TIES_TO_EVEN;
}

struct plane input_plane(struct core *core, const acsim_matmul *mm, acsim_matmul_input_id id, acsim_dtype type)
{
    const acsim_matmul_input *input = &mm->inputs[id];
    if (!input->given)
        core_fail(core, FINDING_BAD_ARGUMENT, "%s has not been called%s", setters[id],
                  is_client(mm) && id <= ACSIM_INPUT_B ? ", or SetOrgShape came after it" : "");
    struct plane plane = plane_at(core, input->place, type);
    plane.is_copy = plane.local.memory == ACSIM_UB;
    if (plane.is_copy)
        plane.data = matmul_scratch(core)->copies[mm->instance][id];
    return plane;
}

/* A matrix in GM is part of the stored one. On the chip it is the core's share alone, and in L1 always NZ. */
static struct plane matrix_plane(struct core *core, const acsim_matmul *mm, acsim_matmul_input_id id, struct area share,
                                 struct area stored)
{
    const acsim_matrix_type *type = id == ACSIM_INPUT_A ? &mm->kind->types.a : &mm->kind->types.b;
    struct plane plane = input_plane(core, mm, id, type->dtype);
    bool transposed = mm->inputs[id].transposed, in_l1 = plane.local.memory == ACSIM_L1;
    bool own = memory_of(type) != ACSIM_GM || type->layout != ACSIM_UNBATCHED;
    struct area whole = area_transposed_if(transposed, own ? share : stored);

    plane.pitch = whole.columns;
    if (type->format == ACSIM_FORMAT_NZ || (in_l1 && type->format == ACSIM_FORMAT_ND)) {
        bool k_is_rows = transposed == (id == ACSIM_INPUT_A);
        plane.strip = c0_of(type->dtype);
        plane.pitch = padded_to(whole.rows, in_l1 && k_is_rows ? most_of(plane.strip, SIDE_UNIT) : SIDE_UNIT);
    }
    if (plane.pitch < 1 && !mm->inputs[id].is_scalar)
        core_fail(core, FINDING_BAD_ARGUMENT,
                  "the stored %c is %d x %d: see M, N, Ka and Kb of the tiling, or SetOrgShape", 'A' + id,
                  (int)stored.rows, (int)stored.columns);
    if (type->dtype == ACSIM_I4 && !plane.strip && plane.pitch % 2)
        core_fail(core, FINDING_BAD_ARGUMENT, "%c has rows of %d int4b_t, and that number must be even", 'A' + id,
                  (int)plane.pitch);
    return plane;
}

struct job job_start(struct core *core, acsim_matmul *mm)
{
    acsim_mnk share = mm->single;
    require_range(core, "singleCoreM", share.m, 1, INT32_MAX);
    require_range(core, "singleCoreN", share.n, 1, INT32_MAX);
    require_range(core, "singleCoreK", share.k, 1, INT32_MAX);
    char reason[ACSIM_REASON_SIZE];
    if (mm->kind->large_loads && !steps_are_valid(&mm->tiling, share.k, reason))
        core_fail(core, FINDING_BAD_ARGUMENT, "invalid tiling: %s", reason);

    /* A client's bias lasts for one product. */
    acsim_matmul_input *inputs = mm->inputs;
    if (is_client(mm) && !(inputs[ACSIM_INPUT_A].sent && inputs[ACSIM_INPUT_B].sent))
        inputs[ACSIM_INPUT_BIAS].given &= !inputs[ACSIM_INPUT_BIAS].sent;
    for (int id = 0; id < ACSIM_INPUT_COUNT; id++)
        inputs[id].sent = true;

    int b_packing = mm->kind->types.sparse ? 2 : 1;
    struct job job = {core, mm, .has_bias = inputs[ACSIM_INPUT_BIAS].given};
    job.a = matrix_plane(core, mm, ACSIM_INPUT_A, (struct area){.rows = share.m, .columns = share.k},
                         (struct area){.rows = mm->stored_m, .columns = mm->stored_ka});
    job.b = matrix_plane(core, mm, ACSIM_INPUT_B, (struct area){.rows = share.k, .columns = share.n},
                         (struct area){.rows = mm->stored_kb / b_packing, .columns = mm->stored_n});
    if (job.has_bias)
        job.bias = input_plane(core, mm, ACSIM_INPUT_BIAS, mm->kind->types.bias.dtype);
    return job;
}
