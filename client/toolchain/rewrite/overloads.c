/* Address spaces are erased, so two device functions that differ only by them would be one, defined twice. */
#include "../memory.h"
#include "passes.h"

#include <uthash.h>

struct signature {
    UT_hash_handle hh;
    char *erased;  /* the scope, the name and the types without address spaces */
    char *spelled; /* the same with them */
    uint32_t line;
};

static void write_tokens(struct span span, const struct token *left_out, bool with_spaces, FILE *out)
{
    for (const struct token *token = span.first; token < span.end; token++) {
        if (token != left_out && (with_spaces || !is_address_space(token)))
            fprintf(out, "%.*s ", (int)token->length, token->text);
    }
}

static char *signature_text(struct span head, const struct token *scope, bool with_spaces)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fprintf(out, "%p ", (const void *)scope);
    for (struct token *token = head.first; token < head.end; token = step_over(token)) {
        if (!is(token, "(") || !opens(token)) {
            write_tokens((struct span){token, step_over(token)}, NULL, with_spaces, out);
            continue;
        }
        struct token *cursor = token + 1;
        for (struct parameter parameter; next_parameter(&cursor, &parameter); fputc(',', out))
            write_tokens(parameter.span, parameter.name, with_spaces, out);
    }
    fclose(out);
    return text;
}

void check_overload(struct unit *unit, struct signature **seen, struct span head, const struct token *scope)
{
    struct signature *signature = must(malloc(sizeof *signature)), *earlier;
    *signature = (struct signature){.erased = signature_text(head, scope, false),
                                    .spelled = signature_text(head, scope, true),
                                    .line = head.first->line};
    HASH_FIND_STR(*seen, signature->erased, earlier);
    if (earlier && strcmp(earlier->spelled, signature->spelled) != 0)
        error_at(unit, head.first,
                 "this function and the one at line %u differ only by address spaces, which acsim cannot tell "
                 "apart: give them different names",
                 earlier->line);
    HASH_ADD_KEYPTR(hh, *seen, signature->erased, strlen(signature->erased), signature);
    must(signature->hh.tbl);
}

void signatures_free(struct signature *seen)
{
    struct signature *signature = seen;
    HASH_CLEAR(hh, seen);
    while (signature) {
        SCOPED struct signature *done = signature;
        signature = done->hh.next;
        free(done->erased);
        free(done->spelled);
    }
}
