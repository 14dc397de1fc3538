# Each entry is a source, its generator, the stem of the two files generated, and a filter.
foreach unit : [
  ['UtilBase.td', 'dialect', 'UtilDialect', ['-dialect=util']],
  ['UtilBase.td', 'attr-interface', 'UtilInterfaces', []],
  ['UtilBase.td', 'attrdef', 'UtilAttrs', ['-attrdefs-dialect=util']],
  ['UtilBase.td', 'typedef', 'UtilTypes', ['-typedefs-dialect=util']],
  ['UtilOps.td', 'op', 'UtilOps', []],
  ['HALBase.td', 'dialect', 'HALDialect', ['-dialect=hal']],
  ['HALBase.td', 'typedef', 'HALTypes', ['-typedefs-dialect=hal']],
  ['HALEnums.td', 'enum', 'HALEnums', []],
  ['HALInterfaces.td', 'attr-interface', 'HALInterfaces', []],
  ['HALAttrs.td', 'attrdef', 'HALAttrs', ['-attrdefs-dialect=hal']],
  ['HALOps.td', 'op', 'HALOps', []],
]
  foreach part, suffix : {'decls': '.h.inc', 'defs': '.cpp.inc'}
    bridge_generated += custom_target(
      input: unit[0],
      output: unit[2] + suffix,
      depfile: unit[2] + suffix + '.d',
      command: [tblgen, '-I@CURRENT_SOURCE_DIR@', '-gen-@0@-@1@'.format(unit[1], part), unit[3]],
      install: is_top_project and part == 'decls',
      install_dir: get_option('includedir') / 'halcfg/IR',
      install_tag: 'devel',
    )
  endforeach
endforeach

bridge_sources += files(
  'AffinityAttrs.cpp',
  'DeviceAttrs.cpp',
  'Dialects.cpp',
  'ExecutableAttrs.cpp',
  'HALAttrs.cpp',
  'HALDialect.cpp',
  'Nesting.cpp',
  'UtilDialect.cpp',
  'UtilOps.cpp',
)
