#include "service/wire.h"

#include <criterion/criterion.h>
#include <endian.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

int wire_connect(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", getenv("ACSIM_SOCKET"));
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(connect(connection, (struct sockaddr *)&address, sizeof address) == 0);
    return connection;
}

int wire_open(void)
{
    int connection = wire_connect();
    wire_must(connection, REQUEST(HELLO, hello, PB(Hello, hello, .version = ACSIM__VERSION__VERSION_CURRENT)));
    return connection;
}

void wire_send_bytes(int socket, const void *bytes, size_t size)
{
    uint32_t length = htole32(size);
    send(socket, &length, sizeof length, MSG_NOSIGNAL);
    send(socket, bytes, size, MSG_NOSIGNAL);
}

void wire_send(int socket, Acsim__Request *request)
{
    request->id = 7;
    uint8_t *bytes = malloc(acsim__request__get_packed_size(request));
    wire_send_bytes(socket, bytes, acsim__request__pack(request, bytes));
    free(bytes);
}

const Acsim__Reply *wire_receive(int socket)
{
    static Acsim__Message *message;
    do {
        uint32_t length;
        if (recv(socket, &length, sizeof length, MSG_WAITALL) != sizeof length)
            return NULL;
        length = le32toh(length);
        uint8_t *bytes = malloc(length);
        cr_assert(recv(socket, bytes, length, MSG_WAITALL) == length);
        acsim__message__free_unpacked(message, NULL);
        message = acsim__message__unpack(NULL, length, bytes);
        free(bytes);
        cr_assert(message);
    } while (message->body_case != ACSIM__MESSAGE__BODY_REPLY);
    return message->reply;
}

const Acsim__Reply *wire_ask(int socket, Acsim__Request *request)
{
    wire_send(socket, request);
    const Acsim__Reply *reply = wire_receive(socket);
    cr_assert(reply && reply->id == request->id);
    return reply;
}

const Acsim__Reply *wire_must(int socket, Acsim__Request *request)
{
    const Acsim__Reply *reply = wire_ask(socket, request);
    bool failed = reply->result_case == ACSIM__REPLY__RESULT_ERROR;
    cr_assert(!failed, "%s", failed ? reply->error->message : "");
    return reply;
}

void expect_refusal(const Acsim__Reply *reply, Acsim__Code code, const char *fragment)
{
    cr_assert(reply && reply->result_case == ACSIM__REPLY__RESULT_ERROR, "no error for \"%s\"", fragment);
    cr_expect(reply->error->code == code && strstr(reply->error->message, fragment), "code %d: %s", reply->error->code,
              reply->error->message);
}
