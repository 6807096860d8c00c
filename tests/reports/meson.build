suites += {'name': 'reports', 'sources': files('cases.c', 'test_reports.c'), 'dependencies': process_support}
