# The programs that need LLVM, and the libraries under them.
subdir('support')
support_lib = static_library(
  'support',
  support_sources,
  include_directories: '..',
  dependencies: halcfg_bridge_dep,
  build_by_default: false,
)
support_dep = declare_dependency(
  compile_args: '-DHALCFG_VERSION="@0@"'.format(meson.project_version()),
  include_directories: '..',
  link_with: support_lib,
  dependencies: halcfg_bridge_dep,
)
subdir('halcfg-opt')

# A project that needs only the bridge can do without the halcfg program.
flatc = find_program('flatc', required: is_top_project)
if not flatc.found()
  subdir_done()
endif

tools_sources = []
subdir('asm')
subdir('iree')
subdir('vmfb')
subdir('compile')
subdir('run')
subdir('import')
subdir('tune')
subdir('describe')

tools_lib = static_library(
  'tools',
  tools_sources,
  dependencies: support_dep,
  build_by_default: false,
)
tools_dep = declare_dependency(
  link_with: tools_lib,
  link_args: ['-lMLIRSPIRVDialect', '-lLLVMObject', '-lLLVMBinaryFormat'],
  dependencies: support_dep,
)
subdir('halcfg')
