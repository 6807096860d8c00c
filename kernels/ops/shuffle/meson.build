kernels_sources += files('fill.c', 'gather.c', 'gather_mask.c', 'interleave.c', 'sort.c', 'transpose.c', 'zip.c')
simd_sources += files('shuffle_loops.c')
