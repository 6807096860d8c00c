kernels_sources += files('cache.c', 'cross_flags.c', 'edges.c', 'knowledge.c', 'observer.c', 'order.c', 'pipe_races.c',
  'ranks.c', 'runs.c', 'shared.c', 'signals.c', 'spans.c', 'timeline.c', 'transfers.c',
  'undefined.c', 'undefined_gm.c', 'verdicts.c')
