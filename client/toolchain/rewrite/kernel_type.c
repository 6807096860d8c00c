/* Which cores a kernel runs on: its qualifier, else its KERNEL_TASK_TYPE, else what the code that it reaches uses. */
#include "../memory.h"
#include "passes.h"

static const char *const type_names[ACSIM_KERNEL_TYPE_COUNT] = {
    [ACSIM_KERNEL_VECTOR] = "ACSIM_KERNEL_VECTOR",   [ACSIM_KERNEL_CUBE] = "ACSIM_KERNEL_CUBE",
    [ACSIM_KERNEL_MIX_0_1] = "ACSIM_KERNEL_MIX_0_1", [ACSIM_KERNEL_MIX_1_0] = "ACSIM_KERNEL_MIX_1_0",
    [ACSIM_KERNEL_MIX_1_1] = "ACSIM_KERNEL_MIX_1_1", [ACSIM_KERNEL_MIX_1_2] = "ACSIM_KERNEL_MIX_1_2",
};

struct uses {
    bool vector, cube, matmul_object, cross_core;
    const struct token *default_type;
    FILE *keyed_types;
};

static char *qualifier_type(const struct declaration *kernel)
{
    for (struct token *token = kernel->span.first; token < kernel->span.end && token != kernel->body; token++) {
        if (is(token, "__vector__") || is(token, "__cube__"))
            return must(strdup(type_names[is(token, "__cube__") ? ACSIM_KERNEL_CUBE : ACSIM_KERNEL_VECTOR]));
        if (is(token, "__mix__") && opens(token + 1)) {
            SCOPED char *ratio = span_text((struct span){token + 1, step_over(token + 1)});
            return formatted("::acsim::mix<(::acsim::ratio%s)>::type", ratio);
        }
    }
    return NULL;
}

/* The marker's arguments are a key, then a type that has no comma. */
static struct token *marker_comma(const struct token *marker)
{
    struct token *comma = marker[1].partner;
    while (comma > marker + 2 && !is(comma, ","))
        comma--;
    return comma;
}

static char *marker_type(const struct token *marker)
{
    SCOPED char *type = span_text((struct span){marker_comma(marker) + 1, marker[1].partner});
    return formatted("::acsim::task_type<%s>::type", type);
}

static void note_marker(struct uses *uses, struct token *marker)
{
    if (is(marker + 2, "default")) {
        uses->default_type = uses->default_type ? uses->default_type : marker;
        return;
    }
    SCOPED char *key = span_text((struct span){marker + 2, marker_comma(marker)});
    SCOPED char *type = marker_type(marker);
    fprintf(uses->keyed_types, "::acsim::launch_key() == (%s) ? %s : ", key, type);
}

static void note_name(struct uses *uses, struct token *name)
{
    bool qualified = is(name - 1, "::");
    if (is(name, TASK_TYPE_MARKER) && opens(name + 1))
        note_marker(uses, name);
    uses->vector |= is_one_of(name, "VECIN VECOUT VECCALC __ubuf__") || (qualified && is(name, "UB"));
    uses->cube |= is_one_of(name, "Mmad MmadWithSparse MmadMx LoadData LoadDataWithTranspose Fixpipe MatmulImpl "
                                  "asc_mmad* __cbuf__ __ca__ __cb__ __cc__") ||
                  (qualified && is_one_of(name, "A1 B1 A2 B2 CO1 L0A L0B L0C"));
    uses->matmul_object |= is(name, "Matmul") && is(name + 1, "<");
    uses->cross_core |=
        is_one_of(name, "SyncAll CrossCoreSetFlag CrossCoreWaitFlag ffts_cross_core_sync wait_flag_dev");
}

/* Follows names, so it reaches every overload and all of a class. */
static void visit_reachable(const struct declarations *declarations, struct declaration *kernel, struct uses *uses)
{
    kernel->next_to_visit = NULL;
    for (struct declaration *pending = kernel; pending;) {
        struct span span = pending->span;
        pending = pending->next_to_visit;
        for (struct token *token = span.first; token < span.end; token++) {
            if (token->kind != TOKEN_NAME)
                continue;
            struct declaration *named = declarations_named(declarations, token);
            if (!named)
                note_name(uses, token);
            for (; named && named->reached_from != kernel; named = named->same_name) {
                named->reached_from = kernel;
                named->next_to_visit = pending;
                pending = named;
            }
        }
    }
}

static acsim_kernel_type inferred_type(const struct unit *unit, const struct uses *uses)
{
    if (unit->options->type_given)
        return unit->options->type;
    bool cube = uses->cube || uses->matmul_object;
    if (uses->matmul_object ? !unit->cube_only : cube && uses->vector)
        return ACSIM_KERNEL_MIX_1_2;
    if (cube)
        return uses->cross_core ? ACSIM_KERNEL_MIX_1_0 : ACSIM_KERNEL_CUBE;
    return uses->cross_core ? ACSIM_KERNEL_MIX_0_1 : ACSIM_KERNEL_VECTOR;
}

char *kernel_type_expression(struct unit *unit, const struct declarations *declarations, struct declaration *kernel)
{
    char *expression = qualifier_type(kernel);
    if (expression)
        return expression;
    size_t size;
    struct uses uses = {.keyed_types = must(open_memstream(&expression, &size))};
    visit_reachable(declarations, kernel, &uses);
    const struct token *marker = uses.default_type ? uses.default_type : declarations->default_type;
    SCOPED char *marked = marker ? marker_type(marker) : NULL;
    fputs(marked ? marked : type_names[inferred_type(unit, &uses)], uses.keyed_types);
    fclose(uses.keyed_types);
    return expression;
}
