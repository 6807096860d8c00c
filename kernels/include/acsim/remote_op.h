/* How a transfer combines with the peer's memory. The values are those of a send-queue entry. */
#ifndef ACSIM_REMOTE_OP_H
#define ACSIM_REMOTE_OP_H

typedef enum acsim_remote_op { ACSIM_REMOTE_MAX = 8, ACSIM_REMOTE_MIN = 9, ACSIM_REMOTE_SUM = 10 } acsim_remote_op;

/* The element types that can be combined: the acsim_dtype, and its code in an entry. */
#define ACSIM_REMOTE_TYPES(X) X(I8, 0) X(I16, 1) X(I32, 2) X(U32, 5) X(F16, 6) X(F32, 7) X(BF16, 8)

#endif
