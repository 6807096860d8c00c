kernels_sources += files('atomic.c', 'copy.c', 'fill.c', 'lane_copy.c', 'layouts.c', 'leftovers.c', 'registers.c',
  'tensor_list.c', 'transfer.c')
