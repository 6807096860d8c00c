#include "check/json.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    for (char *c = ascii; c && *c; c++)
        if (*c & 0x80)
            *c = '?';
    string = string ? string : json_string(ascii);
    free(ascii);
    return string;
}

json_t *json_message_at(const struct source_line *source, const char *text)
{
    return json_pack("{s:o?, s:i, s:o}", "file", source ? json_text(source->file) : NULL, "line",
                     source ? source->line : 0, "message", json_text(text));
}
