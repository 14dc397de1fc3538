read_profile = executable('read_profile', 'read_profile.cpp', dependencies: halcfg_dep,
                          override_options: 'optimization=0')
test('read_profile', read_profile, args: [configs_dir, 'sm_80'], suite: 'examples')

if get_option('bridge')
  foreach name, arguments : {
    'two_registries': files('sites/laptop.toml', 'sites/workstation.toml'),
    'custom_pipeline': ['vulkan,vmvx', files('custom_pipeline.mlir')],
  }
    program = executable(name, name + '.cpp', dependencies: halcfg_bridge_dep)
    test(name, program, args: [configs_dir, arguments], suite: 'examples')
  endforeach
endif
