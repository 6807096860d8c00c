acsimd = executable('acsimd',
  files('builtin_task.c', 'call.c', 'channel.c', 'client.c', 'deadlock.c', 'event.c', 'finding.c', 'group.c', 'job.c', 'log.c',
    'main.c', 'memory.c', 'object.c', 'rank.c', 'region.c', 'requests.c', 'server.c', 'slab.c', 'status.c', 'stream.c',
    'transfer.c', 'waits.c', 'window.c'),
  files('collective.c', 'collective_meeting.c', 'collective_report.c', 'run.c'),
  dependencies: [kernels, proto, libuv],
  install: true)
