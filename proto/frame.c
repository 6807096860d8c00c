#include "frame.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { HEADER_SIZE = sizeof(uint32_t), RECEIVE_SIZE = 32 << 10, KEPT_CAPACITY = 256 << 10 };

union control {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

void frame_buffer_free(struct frame_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct frame_buffer){0};
}

static bool reserve(struct frame_buffer *buffer, size_t room)
{
    size_t size = frame_buffer_size(buffer);
    if (size == 0 && buffer->capacity > KEPT_CAPACITY)
        frame_buffer_free(buffer);
    if (buffer->start > 0 && buffer->start >= size) {
        memmove(buffer->data, buffer->data + buffer->start, size);
        buffer->start = 0;
        buffer->end = size;
    }
    if (buffer->capacity - buffer->end >= room)
        return true;
    size_t capacity = 2 * buffer->end + room;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool frame_append(struct frame_buffer *buffer, const ProtobufCMessage *message)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size > FRAME_LIMIT) {
        errno = EMSGSIZE;
        return false;
    }
    if (!reserve(buffer, HEADER_SIZE + size))
        return false;
    memcpy(buffer->data + buffer->end, &(uint32_t){htole32(size)}, HEADER_SIZE);
    buffer->end += HEADER_SIZE + protobuf_c_message_pack(message, buffer->data + buffer->end + HEADER_SIZE);
    return true;
}

bool frame_send(int socket, struct frame_buffer *buffer, int *descriptor)
{
    while (frame_buffer_size(buffer) > 0) {
        struct iovec bytes = {buffer->data + buffer->start, frame_buffer_size(buffer)};
        struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1};
        union control control = {.space = {0}};
        if (descriptor && *descriptor != -1) {
            message.msg_control = &control;
            message.msg_controllen = sizeof control;
            control.header.cmsg_len = CMSG_LEN(sizeof(int));
            control.header.cmsg_level = SOL_SOCKET;
            control.header.cmsg_type = SCM_RIGHTS;
            memcpy(CMSG_DATA(&control.header), descriptor, sizeof(int));
        }
        ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        buffer->start += sent;
        if (descriptor)
            *descriptor = -1;
    }
    return true;
}

ssize_t frame_receive(int socket, struct frame_buffer *buffer, int *descriptor, int flags)
{
    if (!reserve(buffer, RECEIVE_SIZE))
        return -1;
    union control control;
    struct iovec room = {buffer->data + buffer->end, buffer->capacity - buffer->end};
    struct msghdr message = {.msg_iov = &room, .msg_iovlen = 1};
    if (descriptor) {
        message.msg_control = &control;
        message.msg_controllen = CMSG_LEN(sizeof(int));
    }
    ssize_t received;
    do
        received = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);
    while (received < 0 && errno == EINTR);
    if (received <= 0)
        return received;

    buffer->end += received;
    if (descriptor && message.msg_flags & MSG_CTRUNC) {
        errno = EMFILE;
        return -1;
    }
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (descriptor && header && header->cmsg_type == SCM_RIGHTS)
        memcpy(descriptor, CMSG_DATA(header), sizeof(int));
    return received;
}

enum frame_status frame_take(struct frame_buffer *buffer, ProtobufCBinaryData *payload)
{
    if (frame_buffer_size(buffer) < HEADER_SIZE)
        return FRAME_INCOMPLETE;
    uint32_t header;
    memcpy(&header, buffer->data + buffer->start, HEADER_SIZE);
    *payload = (ProtobufCBinaryData){.len = le32toh(header)};
    if (payload->len > FRAME_LIMIT)
        return FRAME_TOO_LARGE;
    if (frame_buffer_size(buffer) < HEADER_SIZE + payload->len)
        return FRAME_INCOMPLETE;
    payload->data = buffer->data + buffer->start + HEADER_SIZE;
    buffer->start += HEADER_SIZE + payload->len;
    return FRAME_READY;
}
