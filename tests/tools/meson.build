# With the bridge, the program checks the host's profile and the syntax of attributes too.
test('check', halcfg, args: 'check', env: 'HALCFG_PATH=', suite: 'profiles', verbose: true)
test('flags', halcfg, args: ['flags', 'vulkan'], env: 'HALCFG_PATH=', suite: 'tools')

# Unit tests of the pure parts of tools/, grouped by directory. They do not need IREE.
tools_test_sources = files('main.cpp')

# halcfg-preprocess, which has no library
tools_test_sources += files(
  '../../tools/halcfg-preprocess/F64Constants.cpp',
  '../../tools/halcfg-preprocess/NarrowTypes.cpp',
  '../../tools/halcfg-preprocess/Variant.cpp',
  'halcfg-preprocess/variant_test.cpp',
)

# support
tools_test_sources += files('support/result_test.cpp', 'support/text_test.cpp')

# asm
tools_test_sources += files(
  'asm/alias_test.cpp',
  'asm/lexer_test.cpp',
  'asm/module_device_index_test.cpp',
)

# iree
tools_test_sources += files('iree/arguments_test.cpp')

# vmfb
tools_test_sources += files('vmfb/container_test.cpp', 'vmfb/spirv_test.cpp')

# compile
tools_test_sources += files('compile/generic_module_test.cpp', 'compile/plan_test.cpp')

# run
tools_test_sources += files('run/paired_benchmark_test.cpp', 'run/tensor_test.cpp')

# import
tools_test_sources += files('import/hardware_tables_test.cpp', 'import/shell_test.cpp')

# tune
tools_test_sources += files('tune/tuning_settings_test.cpp')

test(
  'tools',
  executable(
    'tools_test',
    tools_test_sources,
    cpp_args: '-DCONFIGS="@0@"'.format(configs_dir),
    dependencies: tools_dep,
    override_options: ['optimization=0'],
  ),
  suite: 'tools',
)
