/* Finds a unit's declarations, as far as that can be done without knowing which names are types. */
#include "../memory.h"
#include "passes.h"

#include <uthash.h>
#include <utlist.h>

struct named_declarations {
    struct declaration *first;
    UT_hash_handle hh;
};

static const char *const takes_arguments =
    "__attribute__ __mix__ __schedmode__ __launch_bounds__ alignas decltype noexcept __asm__ asm";

/* The brace that opens a namespace or a linkage block, if one starts here. */
static struct token *scope_brace(struct token *token)
{
    if (is(token, "extern") && token[1].kind == TOKEN_LITERAL && is(token + 2, "{"))
        return token + 2;
    if (!is(token + is(token, "inline"), "namespace"))
        return NULL;
    while (token->kind == TOKEN_NAME || is(token, "::") || (is(token, "(") && opens(token)))
        token = step_over(token);
    return is(token, "{") ? token : NULL;
}

static struct token *after_template_header(struct token *token)
{
    size_t depth = 0;
    for (token++; token->kind != TOKEN_END && !is_one_of(token, "; }"); token = step_over(token)) {
        if (is(token, "<"))
            depth++;
        else if (depth == 0 || (is(token, ">") && --depth == 0))
            return token + is(token, ">");
    }
    return token;
}

/* A member defined outside its class counts as part of the class. */
static struct token *function_name(struct token *parameters, bool is_kernel)
{
    struct token *name = name_start(parameters - 1);
    if (!name)
        return NULL;
    struct token *owner = NULL, *last = NULL;
    size_t depth = 0;
    for (; name < parameters; name = step_over(name)) {
        depth += is(name, "<") - is(name, ">");
        if (depth == 0 && name->kind == TOKEN_NAME) {
            owner = last;
            last = name;
        }
    }
    return owner && !is_kernel ? owner : last;
}

static struct declaration read_declaration(struct token *first)
{
    struct declaration declaration = {.span.first = first};
    struct token *token = first;
    bool names_a_type = false;
    while (token->kind != TOKEN_END && !is_one_of(token, "; { }")) {
        if (is(token, "template")) {
            declaration.is_template = true;
            token = after_template_header(token);
            continue;
        }
        if (is(token, "__global__")) {
            declaration.global = token;
        } else if (is_one_of(token, "class struct union using") && !declaration.parameters) {
            names_a_type = true;
        } else if (is(token, "(") && opens(token) && !is_one_of(token - 1, takes_arguments)) {
            declaration.parameters = declaration.parameters ? declaration.parameters : token;
        } else if (names_a_type && !declaration.name && token->kind == TOKEN_NAME && !is(token + 1, "(")) {
            declaration.name = token;
        }
        token = step_over(token);
    }
    if (is(token, "{") && opens(token))
        declaration.body = token;
    if (declaration.parameters && !declaration.name)
        declaration.name = function_name(declaration.parameters, declaration.global);
    else if (is(first, "typedef") && token[-1].kind == TOKEN_NAME)
        declaration.name = token - 1;
    declaration.span.end = token->kind == TOKEN_END ? token : step_over(token);
    return declaration;
}

static bool concerns_the_device(const struct declaration *declaration)
{
    if (declaration->span.first->file->is_own && declaration->span.end[-1].file->is_own && !declaration->global)
        return false;
    for (const struct token *token = declaration->span.first; token < declaration->span.end; token++) {
        if (token->kind == TOKEN_NAME && is_one_of(token, "__global__ __aicore__ aicore AscendC matmul Matmul*"))
            return true;
    }
    return false;
}

static void add(struct declarations *declarations, struct declaration found)
{
    struct declaration *declaration = must(malloc(sizeof *declaration));
    *declaration = found;
    DL_APPEND(declarations->all, declaration);
    if (!found.name || found.global)
        return;
    struct named_declarations *named;
    HASH_FIND(hh, declarations->by_name, found.name->text, found.name->length, named);
    if (!named) {
        named = must(calloc(1, sizeof *named));
        HASH_ADD_KEYPTR(hh, declarations->by_name, found.name->text, found.name->length, named);
        must(named->hh.tbl);
    }
    LL_PREPEND2(named->first, declaration, same_name);
}

struct declarations declarations_find(const struct unit *unit)
{
    struct declarations declarations = {0};
    const struct token *scope = NULL;
    for (struct token *token = unit->tokens.first; token < unit->tokens.end;) {
        struct token *brace = scope_brace(token);
        if (brace || is(token, "}"))
            scope = token;
        if (brace) {
            token = brace + 1;
        } else if (is(token, TASK_TYPE_MARKER) && opens(token + 1)) {
            declarations.default_type = is(token + 2, "default") ? token : declarations.default_type;
            token = step_over(token + 1);
        } else {
            struct declaration declaration = read_declaration(token);
            declaration.scope = scope;
            if (concerns_the_device(&declaration))
                add(&declarations, declaration);
            token = declaration.span.end;
        }
    }
    return declarations;
}

struct declaration *declarations_named(const struct declarations *declarations, const struct token *name)
{
    struct named_declarations *named;
    HASH_FIND(hh, declarations->by_name, name->text, name->length, named);
    return named ? named->first : NULL;
}

void declarations_free(struct declarations *declarations)
{
    struct named_declarations *named = declarations->by_name;
    HASH_CLEAR(hh, declarations->by_name);
    while (named) {
        SCOPED struct named_declarations *done = named;
        named = done->hh.next;
    }
    struct declaration *declaration, *next;
    LL_FOREACH_SAFE(declarations->all, declaration, next)
        free(declaration);
}

/* The last name is the parameter's if a type came before it. */
static struct token *parameter_name(struct span span)
{
    static const char *const qualifiers = "const volatile struct class enum typename __restrict __restrict__ __gm__ "
                                          "__ubuf__ __kfc_workspace__ __attribute__";
    static const char *const type_words = "void bool char short int long float double signed unsigned";
    struct token *name = NULL;
    bool has_type = false;
    size_t depth = 0;
    for (struct token *token = span.first; token < span.end; token = step_over(token)) {
        depth += is(token, "<") - is(token, ">");
        if (depth > 0 || token->kind != TOKEN_NAME || is_one_of(token, qualifiers))
            continue;
        name = has_type && !is(token - 1, "::") && !is_one_of(token, type_words) ? token : NULL;
        has_type = true;
    }
    return name;
}

bool next_parameter(struct token **cursor, struct parameter *parameter)
{
    struct token *token = *cursor, *default_argument = NULL;
    if (is(token, "void") && closes(token + 1))
        return false;
    size_t depth = 0;
    for (; !closes(token) && token->kind != TOKEN_END && !(depth == 0 && is(token, ",")); token = step_over(token)) {
        if (is(token, "=") && depth == 0 && !default_argument)
            default_argument = token;
        else if (is(token, "<") && !default_argument)
            depth++;
        else if (is(token, ">") && depth > 0)
            depth--;
    }
    parameter->span = (struct span){*cursor, default_argument ? default_argument : token};
    parameter->name = parameter_name(parameter->span);
    *cursor = token + is(token, ",");
    return token > parameter->span.first;
}
