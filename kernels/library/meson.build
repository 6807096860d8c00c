kernels_sources += files('exp.c', 'library.c', 'quant.c', 'sizing.c', 'sum.c')
subdir('matmul')
simd_sources += files('exp_loops.c', 'quant_loops.c')
subdir('norm')
