suites += {
  'name': 'check',
  'sources': files('reference.c', 'test_cores.c', 'test_pipes.c', 'test_programs.c', 'test_reference.c',
    'test_undefined.c'),
  'dependencies': [device_support, process_support],
  'args': ['-fno-optimize-sibling-calls'], # a finding names the line that its call returns to
}
benches += {'name': 'check', 'sources': files('bench_check.c'), 'dependencies': device_support}
