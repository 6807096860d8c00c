kernels_sources += files('lanes.c')
