/* Kernels that write entries and ring the doorbell themselves. Entries are built from the hardware's word layout. */
#include "service/ranks.h"

#include <criterion/criterion.h>

TestSuite(raw, .init = daemon_start, .fini = daemon_stop, .timeout = 120);

enum { DEPTH = 4, ROUNDS = 20, WRITE = 3, FETCH_ADD = 11, DEFAULT_FLAG = 0x2D, REDUCE_FLAG = 0x80 };

enum way { THROUGH_POINTERS, THROUGH_CALLS };

struct ring {
    const struct acsim_channel_entity *entity;
    enum way way;
    uint32_t head, tail;
};

struct entry {
    uint32_t words[32];
};

static struct entry entry_for(const struct ring *ring, uint32_t opcode, acsim_addr remote, acsim_addr local,
                              uint32_t size)
{
    const __auto_type queue = &ring->entity->sqContextAddr->contextInfo.ubJfs;
    const __auto_type token = &ring->entity->remoteBufferAddr[0].bufferInfo.rma.protectionInfo.memInfo.ub;
    struct entry entry = {{DEFAULT_FLAG << 16 | 3 << 28, opcode << 8, queue->tpID | 1 << 24,
                           token->tokenId, [8] = token->tokenValue, [10] = remote, remote >> 32, size, 0, local,
                           local >> 32}};
    memcpy(&entry.words[4], queue->remoteEID, 16);
    return entry;
}

static void store(const struct ring *ring, uint64_t address, uint32_t value)
{
    if (ring->way == THROUGH_CALLS)
        acsim_gm_store_uncached((void *)address, sizeof value, value);
    else
        __atomic_store_n((uint32_t *)address, value, __ATOMIC_RELEASE);
}

static uint32_t load(const struct ring *ring, uint64_t address)
{
    return ring->way == THROUGH_CALLS ? acsim_gm_load_uncached((void *)address, sizeof(uint32_t))
                                      : __atomic_load_n((uint32_t *)address, __ATOMIC_ACQUIRE);
}

static void post(struct ring *ring, const struct entry *entry, size_t blocks)
{
    const __auto_type queue = &ring->entity->sqContextAddr->contextInfo.ubJfs;
    for (size_t i = 0; i < blocks; i++)
        memcpy((uint8_t *)queue->sqVa + (size_t)(ring->head++ % queue->sqDepth) * 64, &entry->words[16 * i], 64);
    store(ring, queue->dbVa, ring->head);
}

/* Gives status << 8 | substatus. */
static uint32_t poll_completion(struct ring *ring)
{
    const __auto_type queue = &ring->entity->cqContextAddr->contextInfo.ubJfc;
    uint64_t completion = queue->scqVa + (uint64_t)(ring->tail % queue->cqDepth) * 64;
    uint32_t word;
    while (((word = load(ring, completion)) >> 2 & 1) == (ring->tail / queue->cqDepth & 1)) {
    }
    store(ring, queue->dbVa, ++ring->tail);
    return word >> 16;
}

static void bounce(const struct mesh *mesh, enum way way)
{
    uint32_t peer = 1 - mesh->rank;
    struct ring ring = {(void *)mesh->handles[peer], way};
    acsim_addr inbox = mesh->buffers[mesh->rank], outgoing = inbox + 64;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        while (mesh->rank == 1 && load(&ring, inbox) != round) {
        }
        store(&ring, outgoing, round);
        struct entry entry = entry_for(&ring, WRITE, mesh->buffers[peer], outgoing, 4);
        post(&ring, &entry, 1);
        while (mesh->rank == 0 && load(&ring, inbox) != round) {
        }
        REQUIRE(poll_completion(&ring) == 0);
    }
}

static void bounce_through_pointers(const void *mesh)
{
    bounce(mesh, THROUGH_POINTERS);
}

static void bounce_through_calls(const void *mesh)
{
    bounce(mesh, THROUGH_CALLS);
}

static void run_through_pointers(struct mesh *mesh)
{
    MUST(run_on_core(mesh, bounce_through_pointers));
    MUST(acsim_barrier(mesh->group));
}

static void run_through_calls(struct mesh *mesh)
{
    MUST(run_on_core(mesh, bounce_through_calls));
    MUST(acsim_barrier(mesh->group));
}

Test(raw, a_doorbell_that_nothing_observes_still_starts_the_work)
{
    expect_silence(run_mesh((struct mesh_job){2, 4096, DEPTH, run_through_pointers}));
}

Test(raw, a_doorbell_stored_by_a_scalar_call_starts_the_work)
{
    expect_silence(run_mesh((struct mesh_job){2, 4096, DEPTH, run_through_calls}));
}

static void ring_and_return(const void *argument)
{
    const struct mesh *mesh = argument;
    struct ring ring = {(void *)mesh->handles[0], THROUGH_POINTERS};
    struct entry entry = entry_for(&ring, FETCH_ADD, mesh->buffers[0], mesh->buffers[0] + 8, 8);
    entry.words[16] = 5;
    post(&ring, &entry, 2);
}

static void expect_work_done_with_kernel(struct mesh *mesh)
{
    uint64_t *words = (uint64_t *)mesh->buffers[0];
    words[0] = 37;
    MUST(run_on_core(mesh, ring_and_return));
    REQUIRE(words[0] == 42 && words[1] == 37);
}

Test(raw, work_rung_just_before_the_kernel_ends_is_done_when_it_has)
{
    expect_silence(run_mesh((struct mesh_job){1, 4096, DEPTH, expect_work_done_with_kernel}));
}

/* Each spoils one word of a good write of 8 bytes. */
static const struct spoiled {
    uint32_t word, flipped, flag, status;
    const char *message;
} cases[] = {
    {1, (WRITE ^ 0x11) << 8, 0, 0x100, "opcode 0x11"},
    {12, 1 << 29, 0, 0x201, "at most 268435456 bytes"},
    {2, 15 << 24, 0, 0x201, "the entry has 272 bytes"},
    {15, 1 << 20, 0, 0x202, "is not inside one device allocation"},
    {9, 3 << 8 | 10 << 12, REDUCE_FLAG, 0x301, "no reduction 0xa of data type 3"},
    {8, 1, 0, 0x302, "refused the token"},
    {10, 1 << 20, 0, 0x302, "is in no region"},
    {4, 1 << 8, 0, 0x400, "names no peer"},
};
static const struct spoiled *current;

static void post_spoiled(const void *argument)
{
    const struct mesh *mesh = argument;
    struct ring ring = {(void *)mesh->handles[0], THROUGH_CALLS};
    struct entry good = entry_for(&ring, WRITE, mesh->buffers[0], mesh->buffers[0] + 8, 8), bad = good;
    bad.words[0] = (bad.words[0] | current->flag << 16) & ~(1U << 21); /* A failure completes even with cqe = 0. */
    bad.words[current->word] ^= current->flipped;
    ((uint64_t *)mesh->buffers[0])[1] = 1;
    post(&ring, &bad, 1);
    post(&ring, &good, 1);
    REQUIRE(poll_completion(&ring) == current->status);
    REQUIRE(poll_completion(&ring) == 0x600 && *(uint64_t *)mesh->buffers[0] == 0);
}

static void run_spoiled(struct mesh *mesh)
{
    REQUIRE(run_on_core(mesh, post_spoiled) != ACSIM_OK);
}

Test(raw, each_bad_entry_has_its_completion_code_and_flushes_the_next)
{
    for (current = cases; current < cases + sizeof cases / sizeof cases[0]; current++) {
        const char *errors = run_mesh((struct mesh_job){1, 4096, DEPTH, run_spoiled, {66}});
        expect_text(errors, current->message);
    }
}
