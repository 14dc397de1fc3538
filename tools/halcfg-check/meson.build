halcfg_check = executable(
  'halcfg-check',
  'main.cpp',
  dependencies: halcfg_compiled_dep,
  link_args: program_link_args,
  build_by_default: is_top_project,
  install: is_top_project,
)
programs += {'halcfg-check': halcfg_check}
