compiled_mode = '-DHALCFG_HEADER_ONLY=0'
model_lib = static_library(
  'halcfg',
  'model.cpp',
  cpp_args: [compiled_mode, '-ffunction-sections'],
  dependencies: halcfg_dep,
  build_by_default: is_top_project,
  install: is_top_project,
)
halcfg_compiled_dep = declare_dependency(
  compile_args: compiled_mode,
  include_directories: '../../include',
  link_with: model_lib,
  variables: {'configdir': configs_dir},
)
meson.override_dependency('halcfg-compiled', halcfg_compiled_dep)
