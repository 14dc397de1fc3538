bridge_sources += files('Profiles.cpp', 'TargetRegistry.cpp')
