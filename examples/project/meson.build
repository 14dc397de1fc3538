# A project that checks its profiles in `meson test`, and compiles a model for one of them.
project('my-models', meson_version: '>=1.13.0')

halcfg = find_program('halcfg')
profiles = files('devices.toml')

test('profiles', halcfg, args: ['check', profiles])

# The depfile names every profile that was read, so an edit to any of them rebuilds the model.
custom_target(
  input: 'model.mlir',
  output: 'model.vmfb',
  depfile: 'model.d',
  command: [halcfg, 'compile', '@INPUT@', '--config', profiles, '-t', 'product',
            '-o', '@OUTPUT@', '--depfile', '@DEPFILE@'],
  build_by_default: true,
)
