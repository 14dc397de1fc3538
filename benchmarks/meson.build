# Programs that `./dev bench` times.
alias_target(
  'benchmarks',
  executable('floor', 'floor.cpp', dependencies: halcfg_bridge_dep, build_by_default: false),
  executable('one_device', 'one_device.cpp', dependencies: halcfg_dep, build_by_default: false),
)
