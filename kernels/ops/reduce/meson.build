kernels_sources += files('checks.c', 'tree.c')
simd_sources += files('tree_loops.c')
