/* Finds the loads and stores through raw pointers in device functions, and wraps each in a call from
 * acsim_api/accesses.h. It goes by syntax alone, so it also wraps what is on the stack or is no pointer at all; the
 * wrappers sort those out. Where it has misread, the unit fails to compile and is built again without them. */
#ifndef REWRITE_ACCESSES_H
#define REWRITE_ACCESSES_H

#include "passes.h"

struct name_set;

struct scan {
    struct unit *unit;
    struct name_set *types;
    struct name_set *bit_fields;
    struct name_set *takes_reference; /* functions that may store to an argument */

    /* Of the function being read. */
    struct name_set *references; /* may stand for device memory */
    bool returns_reference;
    uint32_t loops, waiting_loops; /* around this point; the second are those that may end on a value in memory */
    uint32_t depth;
};

enum { SCAN_MAX_DEPTH = 200 };

bool set_has(const struct name_set *set, const struct token *name);

/* Reads up to a comma, or `end`, and returns where it stopped. With `binds`, the expression's value is not loaded. */
struct token *scan_expression(struct scan *scan, struct token *token, struct token *end, bool binds);
void scan_expressions(struct scan *scan, struct span span);
void scan_function(struct scan *scan, struct span head, struct token *body);

/* The token after the template arguments that `less` opens, or NULL if it cannot open any. */
struct token *after_template_arguments(struct token *less);

/* Whether the symbols from `token` on spell `text`, with no space between them. */
static inline bool spells(const struct token *token, const char *text)
{
    for (size_t i = 0; text[i]; i++)
        if (token[i].length != 1 || token[i].text != token->text + i || token[i].text[0] != text[i])
            return false;
    return true;
}

#define TYPE_WORDS "void bool char short int long float double signed unsigned auto __bf16 __int128 _Float16"

#endif
