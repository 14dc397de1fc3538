toml_dep = dependency('tomlplusplus', version: '>=3.3.0', include_type: 'system')

# Only toml++'s headers are used: see halcfg/impl/catalogue/toml.hpp for why its shared library is not.
halcfg_dep = declare_dependency(
  include_directories: '.',
  dependencies: toml_dep.partial_dependency(includes: true),
  variables: {'configdir': configs_dir},
)
meson.override_dependency('halcfg', halcfg_dep)
