/* OpenBLAS, loaded at the first product so that programs without one do not wait for it. */
#include "ops/cube/blas.h"
#include "core/core.h"
#include "ops/cube/blas_path.h"

#include <cblas.h>
#include <dlfcn.h>
#include <semaphore.h>
#include <stdio.h>

/* OpenBLAS has a fixed number of work buffers, and a caller holds one. */
enum { MOST_CALLERS = 32 };

static struct {
    __typeof__(cblas_sgemm) *sgemm;
    int (*get_threads)(void);
    void (*set_threads)(int); /* for the calling thread alone */
    sem_t free_places;
    char failure[256];
} blas;

static void load(void)
{
    void *library = dlopen(OPENBLAS_PATH, RTLD_LAZY | RTLD_LOCAL);
    if (!library || !(blas.get_threads = dlsym(library, "omp_get_max_threads")) ||
        !(blas.set_threads = dlsym(library, "omp_set_num_threads")) || !(blas.sgemm = dlsym(library, "cblas_sgemm")))
        snprintf(blas.failure, sizeof blas.failure, "%s", dlerror());
    sem_init(&blas.free_places, 0, MOST_CALLERS);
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
    blas.sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans, b.transposed ? CblasTrans : CblasNoTrans, m, n,
               k, 1, a.data, a.stride, b.data, b.stride, accumulate, c.data, c.stride);
    sem_post(&blas.free_places);
    blas.set_threads(threads);
}
