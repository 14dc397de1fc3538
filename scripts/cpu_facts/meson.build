# Only this program links LLVM's descriptions of targets.
executable(
  'cpu-facts',
  'CPUFacts.cpp',
  dependencies: mlir_dep,
  link_args: run_command(
    llvm_config, '--link-static', '--libs',
    'x86desc', 'aarch64desc', 'armdesc', 'riscvdesc', 'webassemblydesc',
    check: true,
  ).stdout().split(),
  build_by_default: get_option('tests') and is_top_project,
)
