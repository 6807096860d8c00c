suites += {
  'name': 'core',
  'sources': files('test_addresses.c', 'test_executor.c'),
  'dependencies': device_support,
}
