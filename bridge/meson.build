# Meson's own LLVM lookup takes the first llvm-config that it finds, whatever its version.
llvm_config = find_program('llvm-config-22')
llvm = {}
foreach query : ['bindir', 'includedir', 'libdir']
  llvm += {query: run_command(llvm_config, '--' + query, check: true).stdout().strip()}
endforeach

# Static archives, because loading libMLIR.so takes longer than all of our own work. lld resolves
# archives in any order and takes only the members that are used.
llvm_libraries = run_command(
  llvm_config, '--link-static', '--libs', 'support', 'targetparser', 'remarks',
  check: true,
).stdout().split()
mlir_libraries = []
foreach name : '''
  IR Support Pass Parser AsmParser BytecodeReader BytecodeWriter BytecodeOpInterface
  OptLib Debug Observers PluginsLib IRDL RemarkStreamer
  Analysis Presburger Transforms TransformUtils Rewrite RewritePDL PDLToPDLInterp
  Dialect DialectUtils AffineDialect ArithDialect ArithUtils ComplexDialect ControlFlowDialect
  FuncDialect FuncInlinerExtension MemRefDialect PDLDialect PDLInterpDialect SCFDialect
  TensorDialect UBDialect
  CallInterfaces CastInterfaces ControlFlowInterfaces DataLayoutInterfaces
  DestinationStyleOpInterface FunctionInterfaces InferIntRangeCommon InferIntRangeInterface
  InferTypeOpInterface LoopLikeInterface MemorySlotInterfaces ParallelCombiningOpInterface
  ShapedOpInterfaces SideEffectInterfaces SubsetOpInterface ValueBoundsOpInterface
  ViewLikeInterface
'''.split()
  mlir_libraries += '-lMLIR' + name
endforeach

mlir_link_args = ['-fuse-ld=lld', '-B' + llvm['bindir'], '-L' + llvm['libdir'], '-Wl,--gc-sections']
mlir_link_args += mlir_libraries + llvm_libraries + ['-lz', '-lzstd']
mlir_dep = declare_dependency(
  compile_args: ['-isystem', llvm['includedir']],
  link_args: mlir_link_args,
  dependencies: dependency('threads'),
)

tblgen = [find_program(llvm['bindir'] / 'mlir-tblgen'), '@INPUT@', '-o', '@OUTPUT@',
          '-d', '@DEPFILE@', '-I' + llvm['includedir']]

bridge_sources = []
bridge_generated = []
subdir('halcfg/IR')
subdir('halcfg/Target')
subdir('halcfg/Transforms')

bridge_lib = static_library(
  'halcfg-bridge',
  [bridge_sources, bridge_generated],
  cpp_args: '-Wno-unused-parameter', # TableGen names every parameter.
  dependencies: [halcfg_compiled_dep, mlir_dep],
  install: is_top_project,
)
halcfg_bridge_dep = declare_dependency(
  include_directories: '.',
  sources: bridge_generated,
  link_with: bridge_lib,
  dependencies: [halcfg_compiled_dep, mlir_dep],
  variables: {'configdir': configs_dir},
)
meson.override_dependency('halcfg-bridge', halcfg_bridge_dep)
