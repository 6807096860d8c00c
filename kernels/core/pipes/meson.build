kernels_sources += files('autofuse.c', 'cross_core.c', 'flags.c', 'pool.c', 'queue.c', 'scalar.c', 'spill.c',
  'tensor.c', 'workspace_sync.c')
