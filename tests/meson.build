# These need no IREE, and pass after any valid edit to configs/. The pytest files check the values of
# the shipped profiles; `./dev test` runs them too.
# Debian's doctest has no pkg-config file, and is one header.
meson.get_compiler('cpp').has_header('doctest/doctest.h', required: true)

subdir('model')
test('profiles', halcfg_check, suite: 'profiles', verbose: true)
if get_option('bridge')
  subdir('bridge')
  subdir('fuzz')
  subdir('support')
  subdir('tools')
endif
