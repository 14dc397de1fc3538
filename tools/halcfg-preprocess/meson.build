halcfg_preprocess = executable(
  'halcfg-preprocess',
  ['F64Constants.cpp', 'NarrowTypes.cpp', 'Variant.cpp', 'main.cpp'],
  include_directories: ['../..', '../../include'],
  link_args: program_link_args,
  install: is_top_project,
)
programs += {'halcfg-preprocess': halcfg_preprocess}
