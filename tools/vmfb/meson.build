tools_sources += custom_target(
  input: 'Layout.fbs',
  output: 'Layout_generated.h',
  command: [flatc, '--cpp', '-o', '@OUTDIR@', '@INPUT@'],
)
tools_sources += files(
  'Binary.cpp',
  'Container.cpp',
  'Module.cpp',
  'ModuleDiff.cpp',
  'Requirements.cpp',
  'SPIRV.cpp',
  'ShaderRequirements.cpp',
)
