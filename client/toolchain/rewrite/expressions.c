/* The half of the search for raw accesses that reads expressions. */
#include "accesses.h"

/* A unary expression. */
struct operand {
    struct span span;
    bool indirect;        /* it names memory by way of a pointer or a reference, and nothing has used that yet */
    bool call;            /* its value is a call's, which may be a reference */
    struct token *member; /* the . or -> before its last name */
};

static struct operand read_unary(struct scan *scan, struct token *token, const struct token *end);

struct token *after_template_arguments(struct token *less)
{
    enum { LONGEST = 256 };
    if (!is(less, "<") || spells(less, "<<") || spells(less, "<="))
        return NULL;
    size_t depth = 0, count = 0;
    for (struct token *token = less; token->kind != TOKEN_END && count < LONGEST; token = step_over(token), count++) {
        if (closes(token) || is_one_of(token, "; { ?") || spells(token, "||") ||
            (spells(token, "&&") && !is_one_of(token + 2, "> ,")))
            break;
        if (spells(token, "<<"))
            token++;
        else if (is(token, "<"))
            depth++;
        else if (is(token, ">") && --depth == 0)
            return token + 1;
    }
    return NULL;
}

/* A bit-field has no address, so the access counts as one to its whole structure. */
static void wrap(struct scan *scan, struct operand *operand, const char *wrapper)
{
    struct token *last = operand->span.end - 1;
    const char *form = "";
    if (operand->member && set_has(scan->bit_fields, last)) {
        form = is(operand->member, "->") ? "_through" : "";
        last = operand->member - 1;
    }
    char opening[64];
    snprintf(opening, sizeof opening, " ::acsim::%s%s(", wrapper, form);
    insert_first(operand->span.first, opening);
    insert_after(last, ")");
    operand->indirect = operand->call = false;
    scan->unit->wraps_accesses = true;
}

static void load(struct scan *scan, struct operand *operand)
{
    if (operand->indirect)
        wrap(scan, operand, scan->loops && !scan->waiting_loops ? "load" : "poll");
}

static void store(struct scan *scan, struct operand *operand, const char *wrapper)
{
    if (operand->indirect || operand->call)
        wrap(scan, operand, wrapper);
}

/* What follows a name tells template arguments from a comparison. */
static struct token *name_end(struct token *token)
{
    for (;; token++) {
        token += is(token, "::");
        token += is(token, "template");
        if (token->kind != TOKEN_NAME)
            return token;
        struct token *after = after_template_arguments(token + 1);
        if (after && is_one_of(after, "( { ::"))
            token = after - 1;
        if (!is(token + 1, "::"))
            return token + 1;
    }
}

static bool ends_type(const struct scan *scan, const struct token *last)
{
    bool by_convention = last->length > 2 && memcmp(last->text + last->length - 2, "_t", 2) == 0;
    return is_one_of(last, "* & > const volatile half " TYPE_WORDS) || by_convention || set_has(scan->types, last);
}

static bool is_cast(const struct scan *scan, const struct token *parenthesis)
{
    const struct token *next = parenthesis->partner + 1;
    if (next->kind == TOKEN_NAME || next->kind == TOKEN_LITERAL || is(next, "::"))
        return !is_one_of(next, "and or xor");
    return is_one_of(next, "* & ( + - ~") && ends_type(scan, parenthesis->partner - 1);
}

static struct span inside(struct token *bracket)
{
    return (struct span){bracket + 1, bracket->partner};
}

static void scan_arguments(struct scan *scan, struct token *bracket, bool binds)
{
    for (struct token *token = bracket + 1; token < bracket->partner; token++)
        token = scan_expression(scan, token, bracket->partner, binds);
}

static struct token *read_lambda(struct scan *scan, struct token *captures, const struct token *end)
{
    struct token *body = captures;
    while (body < end && !is_one_of(body, "{ ;"))
        body = step_over(body);
    if (body >= end || !opens(body))
        return step_over(captures);
    scan_function(scan, (struct span){step_over(captures), body}, body);
    return step_over(body);
}

/* The C library's three get wrappers of their own. The rest move bytes where no wrapper sees them. */
static void note_library_call(struct scan *scan, struct span name)
{
    struct token *last = name.end - 1;
    bool in_std = last - name.first >= 2 && is(last - 2, "std");
    bool in_libc = in_std || last - name.first <= 1;
    bool fills = is_one_of(last, "memset __builtin_memset");
    if (in_libc && (fills || is_one_of(last, "memcpy memmove __builtin_memcpy __builtin_memmove"))) {
        erase(name);
        replace(last, " ::acsim::%s_bytes", fills ? "fill" : "copy");
        scan->unit->wraps_accesses = true;
    } else if (is_one_of(last, "__atomic_* __sync_* memcpy_s memmove_s memset_s") ||
               (in_std && is_one_of(last, "copy* fill* swap* sort stable_sort transform iota reverse* generate*"))) {
        scan->unit->hides_accesses = true;
    }
}

static struct operand read_group(struct scan *scan, struct token *parenthesis)
{
    struct operand group = {{parenthesis, step_over(parenthesis)}};
    struct token *rest = parenthesis + 1;
    if (is(rest, "{") && opens(rest)) {
        scan_function(scan, (struct span){rest, rest}, rest);
        return group;
    }
    const struct token *token = rest + is(rest, "*");
    while (token < parenthesis->partner && (token->kind == TOKEN_NAME || opens(token) || is_one_of(token, ". -> ::")))
        token = step_over((struct token *)token);
    bool one_operand = token == parenthesis->partner && rest < token && !is(rest, "sizeof");
    if (!one_operand || set_has(scan->bit_fields, token - 1)) {
        scan_expressions(scan, inside(parenthesis));
        return group;
    }
    struct operand inner = read_unary(scan, rest, parenthesis->partner);
    group.indirect = inner.indirect;
    group.call = inner.call;
    return group;
}

static struct operand read_primary(struct scan *scan, struct token *token, const struct token *end)
{
    struct operand operand = {{token, step_over(token)}};
    if (is(token, "(") && opens(token))
        return read_group(scan, token);
    if (is(token, "{") && opens(token)) {
        scan_arguments(scan, token, false);
    } else if (is(token, "[") && opens(token)) {
        operand.span.end = read_lambda(scan, token, end);
    } else if (is(token, ".") && token[1].kind == TOKEN_NAME) {
        operand.span.end = token + 2;
    } else if (token->kind == TOKEN_NAME || is(token, "::")) {
        operand.span.end = name_end(token);
        operand.indirect = operand.span.end == token + 1 && set_has(scan->references, token);
        if (is(operand.span.end, "("))
            note_library_call(scan, operand.span);
    }
    return operand;
}

static void read_call(struct scan *scan, struct operand *operand, struct token *bracket)
{
    struct token *name = bracket - 1;
    bool to_reference =
        is(name, ">") && is(name - 1, "&") && is_one_of(operand->span.first, "static_cast reinterpret_cast const_cast");
    if (is(name, ">") && name_start(name)) {
        for (name = name_start(name); name < bracket - 1 && !is(name + 1, "<");)
            name++;
    }
    scan_arguments(scan, bracket, to_reference || set_has(scan->takes_reference, name) || is(name, "addressof"));
    operand->indirect = to_reference;
    operand->call = true;
}

static struct operand read_postfix(struct scan *scan, struct token *first, const struct token *end)
{
    struct operand operand = read_primary(scan, first, end);
    for (struct token *token; (token = operand.span.end) < end;) {
        struct token *next = step_over(token), *member = NULL;
        if (is(token, "[") && opens(token)) {
            load(scan, &operand);
            scan_expressions(scan, inside(token));
            operand.indirect = true;
        } else if (opens(token)) {
            read_call(scan, &operand, token);
        } else if (is_one_of(token, ". ->") && token[1].kind == TOKEN_NAME) {
            if (is(token, "->")) {
                load(scan, &operand);
                operand.indirect = !is(token - 1, "this");
            }
            member = token;
            next = name_end(token + 1);
        } else if (spells(token, "++") || spells(token, "--")) {
            store(scan, &operand, "update");
            next++;
        } else {
            break;
        }
        operand.member = member;
        operand.span.end = next;
    }
    return operand;
}

static struct token *after_unevaluated(struct token *keyword, const struct token *end)
{
    struct token *token = keyword + 1;
    while (token < end && is_one_of(token, "* ."))
        token++;
    if (is(token, "("))
        return step_over(token);
    while (token < end && (token->kind == TOKEN_NAME || opens(token) || is_one_of(token, ". -> ::")))
        token = step_over(token);
    return token;
}

static struct operand read_prefixed(struct scan *scan, struct token *token, const struct token *end)
{
    bool steps = spells(token, "++") || spells(token, "--"), casts = is(token, "(");
    struct token *next = step_over(token) + steps;
    if (next >= end)
        return (struct operand){{token, next}};
    struct operand inner = read_unary(scan, next, end);
    bool to_reference = casts && is(token->partner - 1, "&");
    if (steps)
        store(scan, &inner, "update");
    else if (!is(token, "&") && !to_reference)
        load(scan, &inner);
    bool is_this = is(next, "this") && inner.span.end == next + 1;
    return (struct operand){{token, inner.span.end}, .indirect = to_reference || (is(token, "*") && !is_this)};
}

static struct operand read_unary(struct scan *scan, struct token *token, const struct token *end)
{
    if (is_one_of(token,
                  "sizeof alignof __alignof__ decltype __typeof__ noexcept typeid new delete __builtin_offsetof"))
        return (struct operand){{token, after_unevaluated(token, end)}};
    if (scan->depth == SCAN_MAX_DEPTH) {
        scan->unit->hides_accesses = true;
        return (struct operand){{token, step_over(token)}};
    }
    scan->depth++;
    bool prefixed = is_one_of(token, "* & + - ! ~") || (is(token, "(") && opens(token) && is_cast(scan, token));
    struct operand operand = prefixed ? read_prefixed(scan, token, end) : read_postfix(scan, token, end);
    scan->depth--;
    return operand;
}

/* How many tokens the binary operator at `token` has; 0 if none is there. */
static size_t operator_length(const struct token *token)
{
    static const char *const long_ones[] = {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                            "||",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="};
    for (size_t i = 0; i < sizeof long_ones / sizeof *long_ones; i++)
        if (spells(token, long_ones[i]))
            return strlen(long_ones[i]);
    return token->kind == TOKEN_SYMBOL && !opens(token) && !is_one_of(token, ", ::");
}

struct token *scan_expression(struct scan *scan, struct token *token, struct token *end, bool binds)
{
    for (const struct token *first = token; token < end && !is(token, ",");) {
        struct operand operand = read_unary(scan, token, end);
        token = operand.span.end;
        size_t length = token < end ? operator_length(token) : 0;
        bool compares = length == 2 && is_one_of(token, "< > = !");
        bool whole = operand.span.first == first && (token >= end || is(token, ","));
        if (length && is(token + length - 1, "=") && !compares)
            store(scan, &operand, length == 1 ? "store" : "update");
        else if (!(binds && whole))
            load(scan, &operand);
        token += length;
    }
    return token < end ? token : end;
}

void scan_expressions(struct scan *scan, struct span span)
{
    for (struct token *token = span.first; token < span.end; token++)
        token = scan_expression(scan, token, span.end, false);
}
