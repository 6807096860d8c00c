suites += {
  'name': 'vector',
  'sources': files('calls.c', 'numbers.c', 'test_footprints.c', 'test_refusals.c', 'test_rules.c',
    'test_values.c', 'test_overloads.cpp'),
  'dependencies': reference_support,
}
# The two chips' headers define the same names differently, so they need a program each.
suites += {
  'name': 'vector-3510',
  'sources': files('test_overloads.cpp'),
  'dependencies': device_support,
  'args': ['-D__NPU_ARCH__=3510'],
}
benches += {'name': 'vector', 'sources': files('bench_sweep.c'), 'dependencies': device_support}
