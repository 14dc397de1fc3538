fs = import('fs')
lit = find_program(llvm['bindir'] / 'lit', 'lit')
foreach group : ['IR', 'Transforms', 'tool']
  test(
    group,
    lit,
    args: [
      '--verbose',
      '-Dtools=' + fs.parent(halcfg_opt.full_path()),
      '-Dllvm_tools=' + llvm['bindir'],
      '-Doutput=' + meson.current_build_dir() / group,
      meson.current_source_dir() / group,
    ],
    depends: halcfg_opt,
    suite: 'lit',
    timeout: 120,
  )
endforeach
