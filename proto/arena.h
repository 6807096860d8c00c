/* Memory for one message and all that hangs off it, freed in one go. */
#ifndef PROTO_ARENA_H
#define PROTO_ARENA_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

/* A frame of empty submessages unpacks to fifty times its size; this bounds what a peer can make us hold. */
enum { ARENA_LIMIT = 16 << 20 };

/* Starts zeroed. */
struct arena {
    struct arena_chunk *chunks;
    size_t size;
    bool failed; /* an allocation has returned NULL */
};

/* Zeroed; NULL past ARENA_LIMIT or without memory. */
void *arena_allocate(struct arena *arena, size_t size);
/* An initialised message of that type. */
void *arena_message(struct arena *arena, const ProtobufCMessageDescriptor *type);
/* "" on failure. */
__attribute__((format(printf, 2, 3))) char *arena_printf(struct arena *arena, const char *format, ...);
/* NULL if the bytes are no such message. */
void *arena_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes);
/* A deep copy, or NULL. */
void *arena_clone(struct arena *arena, const ProtobufCMessage *message);

void arena_free(struct arena *arena);

#endif
