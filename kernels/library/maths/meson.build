kernels_sources += files('apply.c', 'cumsum.c', 'dequant.c', 'functions.c')
simd_sources += files('batch_loops.c', 'formula_loops.c')
