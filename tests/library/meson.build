suites += {
  'name': 'library',
  'sources': files('test_library.c', 'test_builtin.c'),
  'dependencies': reference_support,
}

benches += {'name': 'library', 'sources': files('bench_library.c'), 'dependencies': [process_support, libacsim_dep]}
