tools_sources += files(
  'Alias.cpp',
  'DeviceReader.cpp',
  'Expand.cpp',
  'Expander.cpp',
  'Lexer.cpp',
  'ModuleDeviceIndex.cpp',
  'TargetReader.cpp',
)
