/* Messages as expressions. Each lives until the end of the enclosing block. */
#ifndef PROTO_MESSAGES_H
#define PROTO_MESSAGES_H

#include "acsim.pb-c.h"

#define CODE(name) ACSIM__CODE__CODE_##name

/* PB(Handle, handle, .handle = 7). Unnamed strings are NULL, which packs as "". */
#define PB(Type, type, ...) (&(Acsim__##Type){PROTOBUF_C_MESSAGE_INIT(&acsim__##type##__descriptor), __VA_ARGS__})

#define PB_HANDLE(value) PB(Handle, handle, .handle = (uint64_t)(value))
#define PB_ADDRESS(value) PB(Address, address, .address = (value))
#define PB_EMPTY() PB(Empty, empty)

#define REQUEST(CASE, field, body) PB(Request, request, .body_case = ACSIM__REQUEST__BODY_##CASE, .field = (body))
#define MESSAGE(CASE, field, body) PB(Message, message, .body_case = ACSIM__MESSAGE__BODY_##CASE, .field = (body))

#define PB_ERROR(with_code, text) PB(Error, error, .code = (with_code), .message = (char *)(text))
#define ERROR_REPLY(to, code, text)                                                                                    \
    PB(Reply, reply, .id = (to), .result_case = ACSIM__REPLY__RESULT_ERROR, .error = PB_ERROR(code, text))

#endif
