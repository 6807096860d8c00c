/* A client that knows only docs/protocol.md: a socket, a length, and protobuf. */
#ifndef SERVICE_WIRE_H
#define SERVICE_WIRE_H

#include "messages.h"

int wire_connect(void);
/* Connects and says Hello. */
int wire_open(void);

void wire_send_bytes(int socket, const void *bytes, size_t size);
void wire_send(int socket, Acsim__Request *request);
/* The next Reply, valid until the next call; NULL at the end of the stream. */
const Acsim__Reply *wire_receive(int socket);

const Acsim__Reply *wire_ask(int socket, Acsim__Request *request);
/* Fails the test on an error. */
const Acsim__Reply *wire_must(int socket, Acsim__Request *request);

void expect_refusal(const Acsim__Reply *reply, Acsim__Code code, const char *fragment);

#endif
