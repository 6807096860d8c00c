/* Edits to the statements of device functions. */
#include "passes.h"

/* Deeper blocks are left alone, which bounds the recursion. */
enum { MAX_DEPTH = 64 };

static bool declares_variable(struct token *parenthesis)
{
    for (struct token *part = parenthesis + 1; part < parenthesis->partner; part = step_over(part)) {
        bool initialises = is(part, "{") || (is(part, "=") && !is(part + 1, "="));
        if (initialises && part[-1].kind == TOKEN_NAME)
            return true;
    }
    return false;
}

/* A compiler may read memory once for a whole loop; a core that polls GM reads it each time round. */
static void reload_in_loop(struct token *keyword)
{
    struct token *first = keyword + 2, *end = keyword[1].partner;
    bool is_while = is(keyword, "while");
    bool constant = first + 1 == end && (first->kind == TOKEN_LITERAL || is_one_of(first, "true false"));
    if (is(end + 1, "{") && (is_while || (is(first, ";") && is(first + 1, ";"))))
        insert_after(end + 1, " ::acsim::reload();");
    else if (is_while && !constant && !declares_variable(keyword + 1))
        insert_after(keyword + 1, "::acsim::reload(), ");
}

static bool has_statements(struct token *brace)
{
    for (struct token *token = brace + 1; token < brace->partner; token++) {
        if (is(token, ";"))
            return true;
    }
    return false;
}

static bool opens_block(struct token *token)
{
    return is(token, "{") && opens(token) && (opens_function_body(token) || is_one_of(token - 1, "else do ; { } :")) &&
           has_statements(token);
}

static bool calls_something(struct token *statement)
{
    for (struct token *token = statement; token->kind != TOKEN_END && !is_one_of(token, "; { }"); token++) {
        if (is(token, "("))
            return true;
    }
    return false;
}

/* The API is inlined from headers, so a line that only calls it may have no instruction of its own, and a debugger
 * would then move its breakpoint to another line. Loops are spared because a pragma must stand right before them. */
static bool needs_instruction(struct token *statement)
{
    return (statement->kind == TOKEN_NAME || is(statement, "::")) &&
           !is_one_of(statement,
                      "else for while do case default catch constexpr static_assert using " TASK_TYPE_MARKER) &&
           calls_something(statement);
}

static void rewrite_block(struct token *brace, int depth)
{
    bool at_statement = true, is_constant = false;
    uint32_t marked_line = 0;
    for (struct token *token = brace + 1; token < brace->partner; token = step_over(token)) {
        if (at_statement)
            is_constant = false;
        /* A lambda that captures nothing may be called in a constant expression without saying so. */
        is_constant |= (is(token, "constexpr") && !is(token - 1, "if")) || (is(token, "[") && is(token + 1, "]"));
        if (at_statement && token->line != marked_line && needs_instruction(token)) {
            insert_first(token, "__asm__ __volatile__(\"nop\"); ");
            marked_line = token->line;
        }
        if (is_one_of(token, "while for") && is(token + 1, "(") && opens(token + 1))
            reload_in_loop(token);
        bool is_block = opens_block(token);
        if (is_block && !is_constant && depth < MAX_DEPTH)
            rewrite_block(token, depth + 1);
        at_statement = is_block || is(token, ";");
    }
}

/* With no argument to convert, the C library's printf would be the better match. */
static void choose_device_printf(const struct unit *unit, struct token *body)
{
    if (!unit->device_printf_from || body->text < unit->device_printf_from)
        return;
    for (struct token *token = body; token < body->partner; token++) {
        if (is(token, "printf") && is(token + 1, "(") && !is_one_of(token - 1, ":: . ->") && !token->replacement)
            replace(token, "::acsim::printf");
    }
}

void rewrite_device_functions(struct unit *unit, struct signature **seen, const struct declaration *declaration)
{
    struct token *head = declaration->span.first;
    const struct token *scope = declaration->scope;
    bool on_device = false, is_constant = false;
    for (struct token *token = head; token < declaration->span.end; token++) {
        on_device |= is_one_of(token, "__aicore__ __global__ aicore");
        is_constant |= is_one_of(token, "constexpr consteval");
        if (on_device && is(token, "{") && opens(token) && opens_function_body(token)) {
            check_overload(unit, seen, (struct span){head, token}, scope);
            choose_device_printf(unit, token);
            if (!is_constant)
                rewrite_block(token, 0);
            token = token->partner;
        } else if (is_one_of(token, "{ }")) {
            scope = token;
        }
        if (is_one_of(token, "; { }") || (is(token, ":") && is_one_of(token - 1, "public protected private"))) {
            on_device = is_constant = false;
            head = token + 1;
        }
    }
}
