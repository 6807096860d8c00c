suites += {
  'name': 'hcomm',
  'sources': files('../service/ranks.c', 'test_operations.c', 'test_programs.c', 'test_raw.c', 'test_setup.c'),
  'dependencies': [libacsim_dep, process_support],
}

benches += {'name': 'hcomm', 'sources': files('bench_hcomm.c'), 'dependencies': process_support}
