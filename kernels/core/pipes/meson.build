kernels_sources += files('state.c')
