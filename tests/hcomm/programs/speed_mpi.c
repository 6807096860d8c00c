#include "speed.h"

#include <mpi.h>
#include <string.h>

static int rank;
static char *source;
static MPI_Win window;

static void bounce(const struct writes *unused)
{
    (void)unused;
    for (long round = 0, word = 0; round < BOUNCES; round++) {
        if (rank == 0)
            MPI_Send(&word, 1, MPI_LONG, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&word, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(&word, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD);
    }
}

static void put(const struct writes *writes)
{
    int size = (int)writes->size;
    for (int repeat = 0; repeat < writes->repeats; repeat++) {
        for (MPI_Aint at = 0; at < (MPI_Aint)writes->at_once * size; at += size)
            MPI_Put(source + at, size, MPI_BYTE, 1, at, size, MPI_BYTE, window);
        MPI_Win_flush(1, window);
    }
}

int main(void)
{
    char *target;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double one_way = time_batches(bounce, NULL, 2 * BOUNCES);

    MPI_Alloc_mem(LARGEST, MPI_INFO_NULL, &source);
    memset(source, 1, LARGEST);
    MPI_Win_allocate(LARGEST, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &target, &window);
    MPI_Win_lock_all(0, window);
    if (rank == 0) {
        printf("%g\n", one_way);
        print_writes(put, &MEBIBYTE);
        print_writes(put, &LARGE);
        print_writes(put, &WORDS);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
