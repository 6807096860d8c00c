suites += {
  'name': 'pipes',
  'sources': files('recorder.c', 'test_cores.c', 'test_forwarding.cpp', 'test_queues.c', 'test_scalars.c'),
  'dependencies': device_support,
}

benches += {'name': 'pipes', 'sources': files('bench_pipes.cpp'), 'dependencies': device_support}
