/* Read-modify-write on GM. Compare-and-swap on the memory itself is what makes it indivisible between processes. */
#include "ops/move/move.h"

#include <acsim/half.h>
#include <math.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* As in the vector unit, a NaN wins and +0 is above -0. */
ALWAYS_INLINE float combine_floats(acsim_atomic_op op, float a, float b)
{
    if (op == ACSIM_ATOMIC_ADD || isnan(a) || isnan(b))
        return a + b;
    bool a_is_greater = a > b || (a == b && signbit(b));
    return a_is_greater == (op == ACSIM_ATOMIC_MAX) ? a : b;
}

#define COMBINE_INTEGERS(T) (op == ACSIM_ATOMIC_ADD ? a + b : ((T)a > (T)b) == (op == ACSIM_ATOMIC_MAX) ? a : b)

/* Operands and result are the low bits of their words. */
ALWAYS_INLINE uint64_t combine(acsim_atomic_op op, acsim_dtype type, uint64_t a, uint64_t b)
{
    union {
        uint32_t bits;
        float value;
    } x = {a}, y = {b};
    switch (type) {
    case ACSIM_F32:
        x.value = combine_floats(op, x.value, y.value);
        return x.bits;
    case ACSIM_F16:
        return acsim_float_to_half(combine_floats(op, acsim_half_to_float(a), acsim_half_to_float(b)));
    case ACSIM_BF16:
        return acsim_float_to_bfloat16(combine_floats(op, acsim_bfloat16_to_float(a), acsim_bfloat16_to_float(b)));
    case ACSIM_I8:
        return COMBINE_INTEGERS(int8_t);
    case ACSIM_I16:
        return COMBINE_INTEGERS(int16_t);
    case ACSIM_I32:
        return COMBINE_INTEGERS(int32_t);
    case ACSIM_U32:
        return COMBINE_INTEGERS(uint32_t);
    case ACSIM_I64:
        return COMBINE_INTEGERS(int64_t);
    default:
        return COMBINE_INTEGERS(uint64_t);
    }
}

#define SWAP_AS(T)                                                                                                     \
    {                                                                                                                  \
        T seen = *expected;                                                                                            \
        bool swapped = atomic_compare_exchange_strong((_Atomic T *)address, &seen, desired);                           \
        *expected = seen;                                                                                              \
        return swapped;                                                                                                \
    }

ALWAYS_INLINE bool swap_if(void *address, uint32_t size, uint64_t *expected, uint64_t desired)
{
    if (size == 1)
        SWAP_AS(uint8_t)
    if (size == 2)
        SWAP_AS(uint16_t)
    if (size == 4)
        SWAP_AS(uint32_t)
    SWAP_AS(uint64_t)
}

/* Combines one element, and returns what was there. */
static uint64_t update_element(acsim_atomic_op op, acsim_dtype type, uint32_t size, void *address, uint64_t bits)
{
    uint64_t old = 0;
    while (!swap_if(address, size, &old, op == ACSIM_ATOMIC_EXCHANGE ? bits : combine(op, type, old, bits)))
        ;
    return old;
}

/* One swap serves all the elements of a word. */
ALWAYS_INLINE void update_words(acsim_atomic_op op, acsim_dtype type, uint32_t bits, uint8_t *dst, const uint8_t *src,
                                uint64_t size)
{
    for (uint64_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t old = atomic_load_explicit((_Atomic uint64_t *)(dst + at), memory_order_relaxed), given, combined;
        memcpy(&given, src + at, sizeof given);
        do {
            combined = 0;
#pragma GCC unroll 2
            for (uint32_t shift = 0; shift < 64; shift += bits)
                combined |= (combine(op, type, old >> shift, given >> shift) & ((UINT64_C(1) << bits) - 1)) << shift;
        } while (!swap_if(dst + at, sizeof old, &old, combined));
    }
}

static void update_elements(const struct move_state *state, uint8_t *dst, const uint8_t *src, uint64_t size)
{
    uint32_t element_size = acsim_dtype_bits(state->atomic_type) / 8;
    for (uint64_t at = 0; at < size; at += element_size) {
        uint64_t bits = 0;
        memcpy(&bits, src + at, element_size);
        update_element(state->atomic_op, state->atomic_type, element_size, dst + at, bits);
    }
}

/* Each call has constant arguments, and so a loop of its own. */
static void update_body(const struct move_state *state, uint8_t *dst, const uint8_t *src, uint64_t size)
{
    acsim_atomic_op op = state->atomic_op;
    acsim_dtype type = state->atomic_type;
    if (type == ACSIM_F32 && op == ACSIM_ATOMIC_ADD)
        update_words(ACSIM_ATOMIC_ADD, ACSIM_F32, 32, dst, src, size);
    else if (type == ACSIM_F32)
        update_words(op, ACSIM_F32, 32, dst, src, size);
    else if (type == ACSIM_I32)
        update_words(op, ACSIM_I32, 32, dst, src, size);
    else if (type == ACSIM_I8)
        update_words(op, ACSIM_I8, 8, dst, src, size);
    else
        update_words(op, type, 16, dst, src, size);
}

void atomic_combine(const struct move_state *state, uint8_t *dst, const uint8_t *src, uint64_t size)
{
    uint64_t head = -(uintptr_t)dst % sizeof(uint64_t);
    head = head < size ? head : size;
    uint64_t body = (size - head) / sizeof(uint64_t) * sizeof(uint64_t);
    update_elements(state, dst, src, head);
    update_body(state, dst + head, src + head, body);
    update_elements(state, dst + head + body, src + head + body, size - head - body);
}

static void require_type(struct core *core, acsim_dtype type, unsigned allowed)
{
    if ((unsigned)type >= ACSIM_DTYPE_COUNT || !(allowed >> type & 1))
        core_fail(core, FINDING_BAD_ARGUMENT, "there is no such atomic operation on %s", acsim_dtype_name(type));
}

void acsim_set_atomic(acsim_atomic_op op, acsim_dtype type)
{
    struct core *core = CORE_ENTER(op == ACSIM_ATOMIC_MAX   ? "SetAtomicMax"
                                   : op == ACSIM_ATOMIC_MIN ? "SetAtomicMin"
                                                            : "SetAtomicAdd");
    require_range(core, "op", op, ACSIM_ATOMIC_ADD, ACSIM_ATOMIC_MIN);
    if (type == ACSIM_DTYPE_COUNT)
        type = core->move.atomic_type;
    require_type(core, type, ACSIM_DMA_ATOMIC_TYPES);
    core->move.atomic_op = op;
    core->move.atomic_type = type;
    core->move.atomic_set_by = core->call.name;
    core->move.atomic_set_at = core->call.return_address;
}

void acsim_set_atomic_type(acsim_dtype type)
{
    struct core *core = CORE_ENTER("SetAtomicType");
    require_type(core, type, ACSIM_DMA_ATOMIC_TYPES);
    core->move.atomic_type = type;
}

void acsim_disable_atomic(void)
{
    CORE_ENTER("DisableDmaAtomic")->move.atomic_op = ACSIM_ATOMIC_NONE;
}

uint64_t acsim_scalar_atomic(acsim_atomic_op op, acsim_dtype type, volatile void *address, uint64_t bits,
                             uint64_t expected)
{
    static const char *const names[] = {"Atomic", "AtomicAdd", "AtomicMax", "AtomicMin", "AtomicExch", "AtomicCas"};
    struct core *core = CORE_ENTER(names[(unsigned)op <= ACSIM_ATOMIC_CAS ? op : 0]);
    require_dav_3510(core, "scalar atomics");
    require_range(core, "op", op, ACSIM_ATOMIC_ADD, ACSIM_ATOMIC_CAS);
    require_type(core, type, op >= ACSIM_ATOMIC_EXCHANGE ? ACSIM_SWAP_ATOMIC_TYPES : ACSIM_SCALAR_ATOMIC_TYPES);
    uint32_t size = acsim_dtype_bits(type) / 8;
    if ((uintptr_t)address % size)
        core_fail(core, FINDING_MISALIGNED, "address is not aligned to %u bytes", size);

    struct operand operand = gm_operand("address", ACCESS_UPDATE | ACCESS_ATOMIC | ACCESS_UNCACHED, address, size);
    core_issue(core, &(struct operation){ACSIM_PIPE_S, FLOW_CONSUME, true, 1, &operand});
    core_sync(core, &(struct sync_event){.kind = SYNC_RELEASE, .address = operand.data});
    uint64_t old = expected;
    if (op == ACSIM_ATOMIC_CAS)
        swap_if(operand.data, size, &old, bits);
    else
        old = update_element(op, type, size, operand.data, bits);
    core_sync(core, &(struct sync_event){.kind = SYNC_ACQUIRE, .address = operand.data});
    return old;
}
