suites += {
  'name': 'matmul',
  'sources': files('test_forwarding.cpp', 'test_products.c', 'test_requests.c', 'test_tiler.c'),
  'dependencies': reference_support,
}

benches += {'name': 'matmul', 'sources': files('bench_matmul.c'), 'dependencies': [process_support, dependency('openblas')]}
