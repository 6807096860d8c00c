suites += {
  'name': 'toolchain',
  'sources': files('test_driver.c', 'test_projects.c', 'test_rewriter.c'),
  'dependencies': [process_support, rewriter],
}

benches += {'name': 'toolchain', 'sources': files('bench_toolchain.c'), 'dependencies': process_support}
