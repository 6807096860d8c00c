/* The user's text and places, as JSON. */
#ifndef CHECK_JSON_H
#define CHECK_JSON_H

#include "check/site.h"

#include <jansson.h>

/* JSON holds only UTF-8. A path or a name in another encoding keeps its ASCII characters. */
json_t *json_text(const char *text);

/* {"file", "line", "message"}. `source` may be NULL. */
json_t *json_message_at(const struct source_line *source, const char *text);

#endif
