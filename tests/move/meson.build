suites += {
  'name': 'move',
  'sources': files('test_atomics.c', 'test_copies.c', 'test_findings.c', 'test_forwarding.cpp',
    'test_layouts.c', 'test_printing.c'),
  'dependencies': device_support,
}

suites += {
  'name': 'move-3510',
  'sources': files('test_forwarding_3510.cpp'),
  'dependencies': device_support,
  'args': ['-D__NPU_ARCH__=3510'],
}

benches += {'name': 'move', 'sources': files('bench_move.c'), 'dependencies': device_support}
