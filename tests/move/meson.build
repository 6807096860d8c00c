suites += {
  'name': 'move',
  'sources': files('test_atomics.c', 'test_copies.c', 'test_findings.c', 'test_forwarding.cpp',
    'test_layouts.c', 'test_printing.c'),
  'dependencies': device_support,
}

benches += {'name': 'move', 'sources': files('bench_move.c'), 'dependencies': device_support}
