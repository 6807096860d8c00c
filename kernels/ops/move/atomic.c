/* Read-modify-write on GM. Compare-and-swap on the memory itself is what makes it indivisible between processes. */
#include "ops/move/move.h"
#include "ops/vector/combine.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), BATCH_WORDS = 32 };

static enum combine_op combine_op_of(acsim_atomic_op op)
{
    return op == ACSIM_ATOMIC_ADD ? COMBINE_SUM : op == ACSIM_ATOMIC_MAX ? COMBINE_MAX : COMBINE_MIN;
}

#define SWAP_AS(T)                                                                                                     \
    {                                                                                                                  \
        T seen = *expected;                                                                                            \
        bool swapped = atomic_compare_exchange_strong((_Atomic T *)address, &seen, desired);                           \
        *expected = seen;                                                                                              \
        return swapped;                                                                                                \
    }

static inline bool swap_if(void *address, uint32_t size, uint64_t *expected, uint64_t desired)
{
    if (size == 1)
        SWAP_AS(uint8_t)
    if (size == 2)
        SWAP_AS(uint16_t)
    if (size == 4)
        SWAP_AS(uint32_t)
    SWAP_AS(uint64_t)
}

/* Combines the one or more elements in `size` bytes, which are guessed to hold `old`. Returns what they did hold. */
static uint64_t update(acsim_atomic_op op, acsim_dtype type, void *address, uint32_t size, const void *given,
                       uint64_t old)
{
    uint64_t combined = 0;
    do {
        if (op == ACSIM_ATOMIC_EXCHANGE)
            memcpy(&combined, given, size);
        else
            vector_combine(combine_op_of(op), type, &combined, &old, given, size * 8 / acsim_dtype_bits(type));
    } while (!swap_if(address, size, &old, combined));
    return old;
}

/* Computes a batch with the vector loops, and then only a word that has changed since needs doing again. */
static void update_words(acsim_atomic_op op, acsim_dtype type, uint8_t *dst, const uint8_t *src, uint64_t count)
{
    uint64_t old[BATCH_WORDS], combined[BATCH_WORDS];
    for (uint64_t i = 0; i < count; i++)
        old[i] = atomic_load_explicit((_Atomic uint64_t *)dst + i, memory_order_relaxed);
    vector_combine(combine_op_of(op), type, combined, old, src, count * WORD * 8 / acsim_dtype_bits(type));
    for (uint64_t i = 0; i < count; i++)
        if (!swap_if(dst + i * WORD, WORD, &old[i], combined[i]))
            update(op, type, dst + i * WORD, WORD, src + i * WORD, old[i]);
}

void atomic_combine(const struct move_state *state, uint8_t *dst, const uint8_t *src, uint64_t size)
{
    for (uint64_t done = 0, step; done < size; done += step) {
        uint64_t words = (uintptr_t)(dst + done) % WORD ? 0 : (size - done) / WORD;
        if (words) {
            step = (words < BATCH_WORDS ? words : BATCH_WORDS) * WORD;
            update_words(state->atomic_op, state->atomic_type, dst + done, src + done, step / WORD);
        } else {
            step = acsim_dtype_bits(state->atomic_type) / 8;
            update(state->atomic_op, state->atomic_type, dst + done, step, src + done, 0);
        }
    }
}

static void require_type(struct core *core, acsim_dtype type, unsigned allowed)
{
    if ((unsigned)type >= ACSIM_DTYPE_COUNT || !(allowed >> type & 1))
        core_fail(core, FINDING_BAD_ARGUMENT, "there is no such atomic operation on %s", acsim_dtype_name(type));
}

void set_atomic_mode(struct core *core, acsim_atomic_op op, acsim_dtype type)
{
    require_range(core, "op", op, ACSIM_ATOMIC_ADD, ACSIM_ATOMIC_MIN);
    require_type(core, type, ACSIM_DMA_ATOMIC_TYPES);
    core->move.atomic_op = op;
    core->move.atomic_type = type;
    core->move.atomic_set_by = core->call.name;
    core->move.atomic_set_at = core->call.return_address;
}

void acsim_set_atomic(acsim_atomic_op op, acsim_dtype type)
{
    struct core *core = CORE_ENTER(op == ACSIM_ATOMIC_MAX   ? "SetAtomicMax"
                                   : op == ACSIM_ATOMIC_MIN ? "SetAtomicMin"
                                                            : "SetAtomicAdd");
    set_atomic_mode(core, op, type == ACSIM_DTYPE_COUNT ? core->move.atomic_type : type);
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
        old = update(op, type, operand.data, size, &bits, 0);
    core_sync(core, &(struct sync_event){.kind = SYNC_ACQUIRE, .address = operand.data});
    return old;
}
