suites += {
  'name': 'shapes',
  'sources': files('test_order.c', 'test_layouts.c', 'test_filters.c', 'test_checked.c', 'test_forwarding.cpp'),
  'dependencies': [reference_support, libacsim_dep.partial_dependency(includes: true)],
}

benches += {'name': 'shapes', 'sources': files('bench_shapes.c'), 'dependencies': device_support}
