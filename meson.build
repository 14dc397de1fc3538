project(
  'halcfg',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0 WITH LLVM-exception',
  meson_version: '>=1.13.0',
  default_options: ['cpp_std=c++23', 'optimization=2', 'debug=false', 'warning_level=2',
                    'b_ndebug=true', 'b_staticpic=false', 'pkgconfig.relocatable=true'],
)

libstdcxx = meson.get_compiler('cpp').get_define('_GLIBCXX_RELEASE', prefix: '#include <version>')
if libstdcxx != '' and libstdcxx.version_compare('<16')
  error('halcfg requires GCC 16 or later, but the compiler uses the library of GCC', libstdcxx)
endif

is_top_project = not meson.is_subproject()
configs_dir = meson.current_source_dir() / 'configs'
programs = {}

subdir('include')
subdir('packaging/model')
# A run takes a few milliseconds, so loading shared libraries and relocating would be much of it.
# The wheel must also run where the system's libstdc++ is older than GCC 16's.
program_link_args = ['-no-pie', '-static-libstdc++', '-static-libgcc']
subdir('tools/halcfg-check')
subdir('tools/halcfg-preprocess')
if get_option('bridge')
  subdir('bridge')
  subdir('tools')
  subdir('scripts/cpu_facts')
endif
# The programs find their profiles at ../share/halcfg, and halcfg-preprocess in their own
# directory, here as in an installation.
foreach name, program : programs
  meson.override_find_program(name, program)
  directory = import('fs').parent(program.full_path())
  share = directory / '../share'
  run_command('mkdir', '-p', share, check: true)
  run_command('ln', '-sfn', configs_dir, share / 'halcfg', check: true)
  run_command('ln', '-sfn', program.full_path(), meson.project_build_root() / name, check: true)
  if name != 'halcfg-preprocess'
    run_command('mkdir', '-p', directory, check: true)
    run_command('ln', '-sfn', halcfg_preprocess.full_path(), directory, check: true)
  endif
endforeach

if is_top_project
  subdir('packaging')
endif
if get_option('wheel')
  subdir('python')
endif
if get_option('tests') and is_top_project
  subdir('examples')
  subdir('tests')
  if get_option('bridge')
    subdir('benchmarks')
  endif
endif
