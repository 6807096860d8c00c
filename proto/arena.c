#include "arena.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 512 };

struct arena_chunk {
    struct arena_chunk *next;
    size_t left;
    max_align_t data[];
};

void *arena_allocate(struct arena *arena, size_t size)
{
    size = size > ARENA_LIMIT ? ARENA_LIMIT : (size + _Alignof(max_align_t) - 1) & -_Alignof(max_align_t);
    struct arena_chunk *chunk = arena->chunks;
    if (!chunk || chunk->left < size) {
        size_t room = size + (arena->size / 4 & -_Alignof(max_align_t)) + SMALLEST_CHUNK;
        chunk = arena->size + room <= ARENA_LIMIT ? malloc(sizeof *chunk + room) : NULL;
        if (!chunk) {
            arena->failed = true;
            return NULL;
        }
        chunk->next = arena->chunks;
        chunk->left = room;
        arena->chunks = chunk;
        arena->size += room;
    }
    chunk->left -= size;
    return memset((char *)chunk->data + chunk->left, 0, size);
}

void *arena_message(struct arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = arena_allocate(arena, type->sizeof_message);
    if (message)
        protobuf_c_message_init(type, message);
    return message;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char *printed;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0)
        return "";
    char *text = arena_allocate(arena, (size_t)length + 1);
    if (text)
        memcpy(text, printed, (size_t)length + 1);
    free(printed);
    return text ? text : "";
}

static void *allocate(void *arena, size_t size)
{
    return arena_allocate(arena, size);
}

static void keep(void *arena, void *pointer)
{
    (void)arena, (void)pointer;
}

void *arena_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes)
{
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){allocate, keep, arena}, bytes.len, bytes.data);
}

void arena_free(struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (struct arena){0};
}

void *arena_clone(struct arena *arena, const ProtobufCMessage *message)
{
    ProtobufCBinaryData packed = {protobuf_c_message_get_packed_size(message)};
    if (!(packed.data = arena_allocate(arena, packed.len)))
        return NULL;
    protobuf_c_message_pack(message, packed.data);
    return arena_unpack(arena, message->descriptor, packed);
}
