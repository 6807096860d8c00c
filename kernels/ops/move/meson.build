kernels_sources += files('atomic.c', 'copy.c', 'layouts.c', 'leftovers.c', 'transfer.c')
