#include "check/reference.h"

#include <string.h>

enum { NODES = 2 * MAX_STEPS * MAX_CORES, WORDS = NODES / 64 };

/* A step has two nodes: it starts, and it finishes. A set finishes when it fires. */
struct graph {
    const struct program *program;
    uint64_t before[NODES][WORDS];
    uint64_t bytes[MAX_CORES][MAX_STEPS][MEMORY_SIZE / 64];
    bool holds_issue[MAX_CORES][MAX_STEPS];
};

static int start_of(uint32_t core, uint32_t step)
{
    return (int)(2 * (core * MAX_STEPS + step));
}

static void add_edge(struct graph *graph, int from, int to)
{
    for (int i = 0; i < WORDS; i++)
        graph->before[to][i] |= graph->before[from][i];
    graph->before[to][from / 64] |= UINT64_C(1) << from % 64;
}

static bool comes_before(const struct graph *graph, int from, int to)
{
    return graph->before[to][from / 64] >> from % 64 & 1;
}

static bool is_access(const struct step *step)
{
    return step->action <= ATOMIC;
}

/* The index of the step that the wait at `index` pairs with, or -1. */
static int matching_set(const struct program *program, uint32_t index)
{
    const struct step *wait = &program->steps[index];
    int waits = 0;
    for (uint32_t i = 0; i < index; i++) {
        const struct step *step = &program->steps[i];
        waits += step->action == wait->action && step->id == wait->id &&
                 (wait->action == CROSS_WAIT || (step->pipe == wait->pipe && step->other == wait->other));
    }
    for (uint32_t i = 0; i < index; i++) {
        const struct step *step = &program->steps[i];
        if (step->action == wait->action - 1 && step->id == wait->id &&
            (wait->action == CROSS_WAIT || (step->pipe == wait->other && step->other == wait->pipe)) && waits-- == 0)
            return (int)i;
    }
    return -1;
}

bool reference_is_valid(const struct program *program)
{
    int raised[ACSIM_PIPE_LIMIT][ACSIM_PIPE_LIMIT][8] = {0}, outstanding = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        const struct step *step = &program->steps[i];
        if (step->action == SET && raised[step->pipe][step->other][step->id]++)
            return false;
        if (step->action == WAIT && !raised[step->other][step->pipe][step->id]--)
            return false;
        if (step->action == CROSS_WAIT && matching_set(program, i) < 0)
            return false;
        outstanding += (step->action == SET) - (step->action == WAIT);
    }
    return outstanding == 0;
}

static void list_bytes(const struct step *step, uint32_t core, uint64_t *bytes)
{
    for (uint32_t i = 0; i < step->runs * step->size; i++) {
        uint32_t byte = step->offset + core * step->per_core + i / step->size * step->stride + i % step->size;
        if (!step->mask || step->mask >> i / 4 & 1)
            bytes[byte / 64] |= UINT64_C(1) << byte % 64;
    }
}

static bool conflict(const struct graph *graph, uint32_t core, uint32_t index, uint32_t other_core,
                     uint32_t other_index)
{
    const struct program *program = graph->program;
    const struct step *a = &program->steps[index], *b = &program->steps[other_index];
    if (!is_access(a) || !is_access(b) || a->in_gm != b->in_gm || (a->action == b->action && a->action != WRITE))
        return false;
    if (core != other_core
            ? !a->in_gm
            : a->pipe == b->pipe && (a->pipe == ACSIM_PIPE_S || (a->pipe == ACSIM_PIPE_V && program->dav_3510)))
        return false;
    for (int i = 0; i < MEMORY_SIZE / 64; i++)
        if (graph->bytes[core][index][i] & graph->bytes[other_core][other_index][i])
            return true;
    return false;
}

/* All that `pipe` was given before step `end` is over before `node`. */
static void drain(struct graph *graph, uint32_t core, acsim_pipe pipe, uint32_t end, int node)
{
    for (uint32_t i = 0; i < end; i++) {
        const struct step *step = &graph->program->steps[i];
        if (pipe == ACSIM_PIPE_ALL || step->pipe == pipe)
            add_edge(graph, start_of(core, i) + is_access(step), node);
    }
}

static void add_automatic_sync(struct graph *graph, uint32_t core, uint32_t index)
{
    const struct step *steps = graph->program->steps, *step = &steps[index];
    bool awaited[ACSIM_PIPE_LIMIT] = {0};
    for (uint32_t i = 0; i < index; i++) {
        bool covered = steps[i].pipe == ACSIM_PIPE_S || step->pipe == ACSIM_PIPE_S ||
                       (steps[i].pipe == ACSIM_PIPE_V && step->pipe == ACSIM_PIPE_V);
        awaited[steps[i].pipe] |= covered && conflict(graph, core, index, core, i) &&
                                  !comes_before(graph, start_of(core, i) + 1, start_of(core, index));
    }
    for (int pipe = 0; pipe < ACSIM_PIPE_LIMIT; pipe++) {
        if (awaited[pipe]) {
            drain(graph, core, pipe, index, start_of(core, index));
            graph->holds_issue[core][index] |= step->pipe == ACSIM_PIPE_S;
        }
    }
}

static void add_step(struct graph *graph, uint32_t core, uint32_t index)
{
    const struct program *program = graph->program;
    const struct step *step = &program->steps[index];
    int start = start_of(core, index);
    for (uint32_t i = 0; i < index; i++)
        if (program->steps[i].pipe == step->pipe || graph->holds_issue[core][i])
            add_edge(graph, start_of(core, i), start);
    if (step->action == BARRIER)
        drain(graph, core, step->pipe, index, start);
    if (step->action == WAIT)
        add_edge(graph, start_of(core, matching_set(program, index)) + 1, start);
    for (uint32_t sender = 0; step->action == CROSS_WAIT && sender < program->cores; sender++)
        add_edge(graph, start_of(sender, matching_set(program, index)) + 1, start);
    graph->holds_issue[core][index] =
        step->pipe == ACSIM_PIPE_ALL ||
        (step->pipe == ACSIM_PIPE_S && (step->action == WAIT || step->action == CROSS_WAIT));
    if (is_access(step))
        list_bytes(step, core, graph->bytes[core][index]);
    if (is_access(step) && !program->manual_sync && !program->cube)
        add_automatic_sync(graph, core, index);
    add_edge(graph, start, start + 1);
    if (step->action == SET || step->action == CROSS_SET)
        drain(graph, core, step->pipe, index, start + 1);
}

bool reference_finds_race(const struct program *program)
{
    static struct graph graph;
    memset(&graph, 0, sizeof graph);
    graph.program = program;
    for (uint32_t index = 0; index < program->count; index++)
        for (uint32_t core = 0; core < program->cores; core++)
            add_step(&graph, core, index);
    for (uint32_t a = 0; a < program->cores * program->count; a++) {
        for (uint32_t b = 0; b < a; b++) {
            uint32_t cores = program->cores;
            int one = start_of(a % cores, a / cores), other = start_of(b % cores, b / cores);
            if (!comes_before(&graph, one + 1, other) && !comes_before(&graph, other + 1, one) &&
                conflict(&graph, a % cores, a / cores, b % cores, b / cores))
                return true;
        }
    }
    return false;
}
