bridge_generated += custom_target(
  input: 'Passes.td',
  output: 'Passes.h.inc',
  depfile: 'Passes.h.inc.d',
  command: [tblgen, '-gen-pass-decls'],
  install: is_top_project,
  install_dir: get_option('includedir') / 'halcfg/Transforms',
  install_tag: 'devel',
)

bridge_sources += files(
  'AssignLegacyTargetDevices.cpp',
  'AssignTargetDevices.cpp',
  'DeviceOrigins.cpp',
  'InitializeDevices.cpp',
  'MaterializeTargetDevices.cpp',
  'MemoizeDeviceQueries.cpp',
  'Passes.cpp',
  'ResolveDeviceAliases.cpp',
  'ResolveDevicePromises.cpp',
  'VerifyDevices.cpp',
)
