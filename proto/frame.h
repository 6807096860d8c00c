/* Frames on a stream socket: a little-endian 32-bit length, then one protobuf message. */
#ifndef PROTO_FRAME_H
#define PROTO_FRAME_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <sys/types.h>

enum { FRAME_LIMIT = 2 << 20, FRAME_DATA_LIMIT = 1 << 20 };

/* Bytes on their way in or out. Starts zeroed. */
struct frame_buffer {
    uint8_t *data;
    size_t start;
    size_t end;
    size_t capacity;
};

static inline size_t frame_buffer_size(const struct frame_buffer *buffer)
{
    return buffer->end - buffer->start;
}

void frame_buffer_free(struct frame_buffer *buffer);

/* False, with errno set, for a message past FRAME_LIMIT or without memory. */
bool frame_append(struct frame_buffer *buffer, const ProtobufCMessage *message);

/* Sends until the buffer is empty (true) or the socket refuses (false, with errno set). If `*descriptor` is not -1
 * it goes with the first byte, and is then set to -1; `descriptor` may be NULL. */
bool frame_send(int socket, struct frame_buffer *buffer, int *descriptor);

/* One recvmsg, with its result. A descriptor that comes along is stored in `*descriptor`; with NULL none is accepted.
 */
ssize_t frame_receive(int socket, struct frame_buffer *buffer, int *descriptor, int flags);

enum frame_status { FRAME_READY, FRAME_INCOMPLETE, FRAME_TOO_LARGE };

/* Takes the next frame; `payload` is valid until the next frame_receive. For FRAME_TOO_LARGE it has only a length. */
enum frame_status frame_take(struct frame_buffer *buffer, ProtobufCBinaryData *payload);

#endif
