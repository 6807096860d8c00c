#include "../memory.h"
#include "unit.h"

#include <ctype.h>
#include <utlist.h>

enum { END_TOKENS = 8, MAX_RAW_DELIMITER = 16 };

struct lexer {
    struct unit *unit;
    const char *at, *end;
    uint32_t line;
    const struct source_file *file;
    bool in_standard_library; /* most of a unit, and nothing in it needs rewriting */
    size_t count, capacity;
};

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

static const char *line_end(const struct lexer *lexer, const char *from)
{
    const char *newline = memchr(from, '\n', lexer->end - from);
    return newline ? newline : lexer->end;
}

static const char *name_end(const char *at, const char *end)
{
    while (at < end && is_name_character(*at))
        at++;
    return at;
}

static void add_token(struct lexer *lexer, enum token_kind kind, const char *end)
{
    if (lexer->count == lexer->capacity) {
        lexer->capacity = lexer->capacity * 2 + 4096;
        lexer->unit->storage = must(reallocarray(lexer->unit->storage, lexer->capacity, sizeof(struct token)));
    }
    lexer->unit->storage[lexer->count++] = (struct token){
        .text = lexer->at, .length = end - lexer->at, .line = lexer->line, .file = lexer->file, .kind = kind};
    lexer->at = end;
}

/* Undoes the escapes of a line marker's file name, which starts after its quote. */
static char *unquote(const char *at, const char *end)
{
    char *path = must(malloc(end - at + 1)), *out = path;
    while (at < end && *at != '"') {
        char c = *at++;
        if (c == '\\' && end - at >= 3 && isdigit((unsigned char)at[0])) {
            c = (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + at[2] - '0');
            at += 3;
        } else if (c == '\\' && at < end) {
            c = *at++;
        }
        *out++ = c;
    }
    *out = '\0';
    return path;
}

static void enter_file(struct lexer *lexer, char *path)
{
    if (lexer->file && strcmp(lexer->file->path, path) == 0) {
        free(path);
        return;
    }
    struct unit *unit = lexer->unit;
    unit->includes_kernel_api |= strstr(path, "/acsim_api/operator_macros.h") != NULL;
    if (!unit->device_printf_from && strstr(path, "/acsim_api/common_macros.h"))
        unit->device_printf_from = lexer->at;
    struct source_file *file = must(malloc(sizeof *file));
    *file =
        (struct source_file){.path = path, .is_own = strstr(path, "/acsim_api/") || strstr(path, "/include/acsim/")};
    LL_PREPEND(unit->files, file);
    lexer->file = file;
    lexer->in_standard_library = strstr(path, "/include/c++/");
}

static void read_line_marker(struct lexer *lexer, const char *at, const char *end)
{
    uint32_t line = 0;
    for (; at < end && isdigit((unsigned char)*at); at++)
        line = line * 10 + (uint32_t)(*at - '0');
    lexer->line = line - 1; /* the marker's own newline is still to come */
    const char *quote = memchr(at, '"', end - at);
    if (quote)
        enter_file(lexer, unquote(quote + 1, end));
}

static void note_macro(struct lexer *lexer, const char *at, const char *end, bool defined)
{
    struct unit *unit = lexer->unit;
    struct token name = {.text = at, .length = name_end(at, end) - at};
    if (is(&name, "HAVE_WORKSPACE"))
        unit->have_workspace = defined;
    else if (is(&name, "HAVE_TILING"))
        unit->have_tiling = defined;
    else if (is(&name, "ASCENDC_CUBE_ONLY"))
        unit->cube_only = defined;
    if (!lexer->file->is_own && lexer->file->path[0] != '<')
        name_list_add(&unit->macros, must(strndup(name.text, name.length)), must(strdup(lexer->file->path)));
}

static void read_directive(struct lexer *lexer)
{
    const char *at = lexer->at, *end = line_end(lexer, at);
    bool defines = begins(at, end, "#define ");
    if (defines || begins(at, end, "#undef "))
        note_macro(lexer, at + strlen(defines ? "#define " : "#undef "), end, defines);
    else if (end - at > 2 && at[1] == ' ' && isdigit((unsigned char)at[2]))
        read_line_marker(lexer, at + 2, end);
    lexer->at = end;
}

static const char *quoted_end(const struct lexer *lexer, const char *quote)
{
    const char *at = quote + 1;
    while (at < lexer->end && *at != *quote && *at != '\n')
        at += *at == '\\' && at + 1 < lexer->end ? 2 : 1;
    return at < lexer->end && *at == *quote ? at + 1 : at;
}

static const char *raw_string_end(const struct lexer *lexer, const char *quote)
{
    char closing[MAX_RAW_DELIMITER + 2] = ")";
    size_t length = 1;
    const char *at = quote + 1;
    while (at < lexer->end && *at != '(' && length <= MAX_RAW_DELIMITER)
        closing[length++] = *at++;
    closing[length++] = '"';
    const char *found = memmem(at, lexer->end - at, closing, length);
    return found ? found + length : lexer->end;
}

static const char *number_end(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        bool exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool separator = *at == '\'' && at + 1 < end && is_name_character(at[1]);
        if (!is_name_character(*at) && *at != '.' && !exponent_sign && !separator)
            break;
    }
    return at;
}

static void read_name(struct lexer *lexer)
{
    const char *at = lexer->at, *end = name_end(at, lexer->end);
    struct token name = {.text = at, .length = end - at};
    if (end == lexer->end || *end != '"' || !is_one_of(&name, "R LR uR UR u8R")) {
        add_token(lexer, TOKEN_NAME, end);
        return;
    }
    add_token(lexer, TOKEN_LITERAL, raw_string_end(lexer, end));
    for (; at < lexer->at; at++)
        lexer->line += *at == '\n';
}

static void read_token(struct lexer *lexer)
{
    const char *at = lexer->at;
    if (*at == '\n') {
        lexer->line++;
        lexer->at++;
    } else if (isspace((unsigned char)*at)) {
        lexer->at++;
    } else if (*at == '#') {
        read_directive(lexer);
    } else if (lexer->in_standard_library) {
        lexer->at = line_end(lexer, at);
    } else if (isdigit((unsigned char)*at)) {
        add_token(lexer, TOKEN_LITERAL, number_end(at, lexer->end));
    } else if (is_name_character(*at)) {
        read_name(lexer);
    } else if (*at == '"' || *at == '\'') {
        add_token(lexer, TOKEN_LITERAL, quoted_end(lexer, at));
    } else {
        bool pair = begins(at, lexer->end, "::") || begins(at, lexer->end, "->");
        add_token(lexer, TOKEN_SYMBOL, at + 1 + pair);
    }
}

/* An opening bracket that is still unmatched links to the one before it, which saves a stack. */
static void match_brackets(struct span tokens)
{
    struct token *open = NULL;
    for (struct token *token = tokens.first; token < tokens.end; token++) {
        if (token->kind != TOKEN_SYMBOL)
            continue;
        char c = token->text[0];
        if (c == '(' || c == '[' || c == '{') {
            token->partner = open;
            open = token;
        } else if (open && c == (open->text[0] == '(' ? ')' : open->text[0] == '[' ? ']' : '}')) {
            token->partner = open;
            open = open->partner;
            token->partner->partner = token;
        }
    }
    while (open) {
        struct token *outer = open->partner;
        open->partner = NULL;
        open = outer;
    }
}

void unit_read(struct unit *unit)
{
    struct lexer lexer = {.unit = unit, .at = unit->source, .end = unit->source + unit->size, .line = 1};
    enter_file(&lexer, must(strdup("<input>")));
    for (int i = 0; i < END_TOKENS; i++)
        add_token(&lexer, TOKEN_END, lexer.at);
    while (lexer.at < lexer.end)
        read_token(&lexer);
    for (int i = 0; i < END_TOKENS; i++)
        add_token(&lexer, TOKEN_END, lexer.at);
    unit->tokens = (struct span){unit->storage + END_TOKENS, unit->storage + lexer.count - END_TOKENS};
    match_brackets(unit->tokens);
}
