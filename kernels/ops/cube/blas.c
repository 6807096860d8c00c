/* OpenBLAS, loaded at the first product so that programs without one do not wait for it. */
#include "ops/cube/blas.h"
#include "core/core.h"
#include "ops/cube/blas_path.h"

#include <cblas.h>
#include <dlfcn.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/mman.h>

/* OpenBLAS has a fixed number of work buffers, and a caller holds one. */
enum { MOST_CALLERS = 32, USED_BUFFER_SIZE = 4 << 20 };

static struct {
    __typeof__(cblas_sgemm) *sgemm;
    int (*get_threads)(void);
    void (*set_threads)(int); /* for the calling thread alone */
    uint8_t *(*take_buffer)(int);
    void (*return_buffer)(void *);
    sem_t free_places;
    char failure[256];
} blas;

static void load(void)
{
    void *library = dlopen(OPENBLAS_PATH, RTLD_LAZY | RTLD_LOCAL);
    if (!library || !(blas.get_threads = dlsym(library, "omp_get_max_threads")) ||
        !(blas.set_threads = dlsym(library, "omp_set_num_threads")) ||
        !(blas.take_buffer = dlsym(library, "blas_memory_alloc")) ||
        !(blas.return_buffer = dlsym(library, "blas_memory_free")) || !(blas.sgemm = dlsym(library, "cblas_sgemm")))
        snprintf(blas.failure, sizeof blas.failure, "%s", dlerror());
    sem_init(&blas.free_places, 0, MOST_CALLERS);
}

/* OpenBLAS prefetches past what it has packed. After small products alone those pages are not mapped, and walking the
 * page tables for them in vain takes longer than the arithmetic. */
static void map_next_buffer(void)
{
    uint8_t *buffer = blas.take_buffer(0);
    if (!buffer[USED_BUFFER_SIZE]) {
        buffer[USED_BUFFER_SIZE] = 1;
        madvise(buffer, USED_BUFFER_SIZE, MADV_POPULATE_READ);
    }
    blas.return_buffer(buffer);
}

void blas_multiply(struct core *core, struct panel c, struct panel a, struct panel b, uint32_t m, uint32_t n,
                   uint32_t k, bool accumulate)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!blas.sgemm)
        core_fail(core, FINDING_UNSUPPORTED, "acsim needs the OpenMP build of OpenBLAS for matrix products: %s",
                  blas.failure);

    /* An implicit core is the program's own thread, whose setting must survive. */
    int threads = blas.get_threads();
    blas.set_threads(1);
    while (sem_wait(&blas.free_places) != 0) {
    }
    map_next_buffer();
    blas.sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans, b.transposed ? CblasTrans : CblasNoTrans, m, n,
               k, 1, a.data, a.stride, b.data, b.stride, accumulate, c.data, c.stride);
    sem_post(&blas.free_places);
    blas.set_threads(threads);
}
