tools_sources += files(
  'Candidate.cpp',
  'CandidateCompiler.cpp',
  'CandidateRunner.cpp',
  'Search.cpp',
  'Tune.cpp',
  'TuningSettings.cpp',
)
