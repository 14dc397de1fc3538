tools_sources += files(
  'Compatibility.cpp',
  'Devices.cpp',
  'Fleets.cpp',
  'Modules.cpp',
  'ProfileList.cpp',
  'Schema.cpp',
)
