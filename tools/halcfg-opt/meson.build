halcfg_opt = executable(
  'halcfg-opt',
  'main.cpp',
  dependencies: support_dep,
  link_args: program_link_args,
  build_by_default: is_top_project,
  install: is_top_project,
)
programs += {'halcfg-opt': halcfg_opt}
