test(
  'attributes',
  executable(
    'attributes_test',
    'attributes_test.cpp',
    dependencies: halcfg_bridge_dep,
  ),
  suite: 'bridge',
)
test(
  'threads',
  executable(
    'threads_test',
    'threads_test.cpp',
    cpp_args: '-DCONFIGS="@0@"'.format(configs_dir),
    dependencies: halcfg_bridge_dep,
  ),
  suite: 'bridge',
)
subdir('lit')
