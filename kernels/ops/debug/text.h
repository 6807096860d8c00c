/* The output of one call, gathered so that it can be written in one piece. */
#ifndef OPS_DEBUG_TEXT_H
#define OPS_DEBUG_TEXT_H

#include "core/core.h"

#include <stdio.h>

struct text {
    FILE *stream;
    char *bytes;
    size_t size;
};

void text_begin(struct text *text);
/* Writes the text to standard output and frees it. With a core that is in a launch, lines start with its name. */
void text_print(struct text *text, struct core *core);

#endif
