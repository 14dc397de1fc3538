# What an installation holds beyond the programs and the libraries.

profiles_dir = get_option('datadir') / (get_option('wheel') ? 'share/halcfg' : 'halcfg')
install_subdir(configs_dir, install_dir: profiles_dir, strip_directory: true,
               install_tag: 'runtime')
install_subdir('../include/halcfg', install_dir: get_option('includedir'), install_tag: 'devel')

# Not `Requires: tomlplusplus`, which would choose its shared library.
toml_includedir = toml_dep.get_variable(pkgconfig: 'includedir')
configdir_variable = {'configdir': '${prefix}' / get_option('datadir') / 'halcfg'}
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'halcfg',
  description: 'IREE devices described in TOML: the header-only model',
  extra_cflags: '-I' + toml_includedir,
  variables: configdir_variable,
  install_dir: get_option('libdir') / 'pkgconfig',
)

pkgconfig.generate(
  name: 'halcfg-compiled',
  description: 'IREE devices described in TOML: the model as a library',
  extra_cflags: compiled_mode,
  libraries: ['-L${libdir}', '-lhalcfg'],
  variables: configdir_variable,
  install_dir: get_option('libdir') / 'pkgconfig',
)

if get_option('bridge')
  foreach header : [
    'IR/Dialects.h', 'IR/HALAttrs.h', 'IR/HALDialect.h', 'IR/HALOps.h', 'IR/Nesting.h',
    'IR/UtilDialect.h', 'IR/UtilOps.h', 'Target/Profiles.h',
    'Target/TargetRegistry.h', 'Transforms/DeviceOrigins.h', 'Transforms/Passes.h',
  ]
    install_headers('../bridge/halcfg' / header, subdir: 'halcfg' / header.split('/')[0])
  endforeach
  pkgconfig.generate(
    name: 'halcfg-bridge',
    description: 'IREE devices described in TOML: the MLIR dialects, registry and passes',
    requires: 'halcfg-compiled',
    extra_cflags: '-isystem' + llvm['includedir'], # Or a consumer gets LLVM's warnings.
    libraries: ['-L${libdir}', '-lhalcfg-bridge', mlir_link_args],
    variables: configdir_variable,
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endif

# Meson's cmake module would make CMake a requirement of every build.
cmake_values = {
  'version': meson.project_version(),
  'bindir': get_option('bindir'),
  'includedir': get_option('includedir'),
  'libdir': get_option('libdir'),
  'toml_includedir': toml_includedir,
  'bridge': get_option('bridge').to_string(),
  'llvm_includedir': get_option('bridge') ? llvm['includedir'] : '',
  'mlir_link_args': get_option('bridge') ? ';'.join(mlir_link_args) : '',
}
foreach name : ['halcfgConfig.cmake', 'halcfgConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
                 install_dir: get_option('datadir') / 'cmake/halcfg', install_tag: 'devel')
endforeach
