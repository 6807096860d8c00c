reference_support = declare_dependency(
  link_with: static_library('reference', 'reference.c',
    include_directories: tests_includes, dependencies: [criterion, kernels]),
  dependencies: device_support)

suites += {
  'name': 'reduce',
  'sources': files('test_reduce.c', 'test_shuffle.c', 'test_sort.c', 'test_forwarding.cpp', 'test_3510.cpp'),
  'dependencies': reference_support,
}
benches += {'name': 'reduce', 'sources': files('bench_reduce.c'), 'dependencies': device_support}
