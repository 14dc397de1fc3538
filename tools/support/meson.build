support_sources = files(
  'Cleanup.cpp',
  'Encoding.cpp',
  'FileGuards.cpp',
  'ImportedDevice.cpp',
  'InputFile.cpp',
  'JSON.cpp',
  'Layers.cpp',
  'OutputFile.cpp',
  'Overwrites.cpp',
  'Process.cpp',
  'Source.cpp',
  'Subprocess.cpp',
)
