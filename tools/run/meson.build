tools_sources += files(
  'Inputs.cpp',
  'PairedBenchmark.cpp',
  'Runtime.cpp',
  'Tensor.cpp',
)
