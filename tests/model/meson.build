# Unoptimised, which compiles several times faster. The model is linked as a library.
test(
  'model',
  executable(
    'model_test',
    [
      'catalogue/library_test.cpp',
      'catalogue/diagnostics_test.cpp',
      'compatibility/properties_test.cpp',
      'emit/print_test.cpp',
      'fixtures.cpp',
      'plan/variant_plan_test.cpp',
      'resolve/cpu_test.cpp',
      'resolve/inherit_test.cpp',
      'resolve/variants_test.cpp',
      'support/element_types_test.cpp',
    ],
    cpp_args: '-DCONFIGS="@0@"'.format(configs_dir),
    dependencies: halcfg_compiled_dep,
    override_options: ['optimization=0', 'b_ndebug=false'],
  ),
  suite: 'model',
  timeout: 120,
)
