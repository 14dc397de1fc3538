tools_sources += files(
  'Arguments.cpp',
  'Compiler.cpp',
  'IRPrinting.cpp',
  'Messages.cpp',
  'Release.cpp',
)
