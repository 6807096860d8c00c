/* Rank table files. Every rank is on this machine, so only the ranks and their devices matter. */
#ifndef HCCL_RANK_TABLE_H
#define HCCL_RANK_TABLE_H

#include "communicator.h"

struct rank_table {
    uint32_t size;
    uint32_t fingerprint; /* the same for files that differ only in spacing and in the order of keys */
    uint32_t devices[HCCL_MAX_RANKS];
};

HcclResult rank_table_read(const char *path, struct rank_table *table);

#endif
