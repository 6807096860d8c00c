kernels_sources += files('dump.c', 'print.c')
