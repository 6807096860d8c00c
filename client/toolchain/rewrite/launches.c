/* `K<T><<<blocks, size, stream>>>(arguments)` becomes
 * `(acsim::launch(blocks, size, stream), K<T>(arguments), status)`.
 * The call stays an ordinary one, so overloads, deduction and conversions work as the user expects. */
#include "../memory.h"
#include "passes.h"

static bool three_of(const struct token *token, const char *symbol)
{
    return is(token, symbol) && is(token + 1, symbol) && is(token + 2, symbol);
}

static struct token *configuration_end(struct token *token)
{
    for (; token->kind != TOKEN_END && !closes(token) && !is(token, ";"); token = step_over(token)) {
        if (three_of(token, ">") && is(token + 3, "(") && opens(token + 3))
            return token;
        if (three_of(token, "<"))
            break;
    }
    return NULL;
}

/* A kernel may also be reached through a pointer: table[i], (*pointer), entry.kernel. */
static struct token *callee_start(struct token *last)
{
    for (;;) {
        while (is(last, "]") && closes(last))
            last = last->partner - 1;
        struct token *first = is(last, ")") && closes(last) ? last->partner : name_start(last);
        if (!first || !is_one_of(first - 1, ". ->"))
            return first;
        last = first - 2;
    }
}

void rewrite_launches(struct unit *unit)
{
    for (struct token *token = unit->tokens.first; token < unit->tokens.end; token++) {
        if (!three_of(token, "<") || is(token - 1, "operator"))
            continue;
        struct token *end = configuration_end(token + 3), *callee = end ? callee_start(token - 1) : NULL;
        if (!callee) {
            error_at(unit, token, "a launch is written kernel<<<blocks, dynamic UB size, stream>>>(arguments)");
            return;
        }
        SCOPED char *configuration = span_text((struct span){token + 3, end});
        erase((struct span){token, end + 3});
        insert_before(callee, "((void)::acsim::launch(%s), ", configuration);
        insert_after(end[3].partner, ", acsim_launch_finish())");
        token = end + 2;
    }
}
