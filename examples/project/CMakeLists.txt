# The same project as in meson.build, for CMake.
cmake_minimum_required(VERSION 4.4)
project(my-models NONE)

find_package(halcfg REQUIRED)
set(profiles "${PROJECT_SOURCE_DIR}/devices.toml")

enable_testing()
add_test(NAME profiles COMMAND halcfg::halcfg check "${profiles}")

# The depfile names every profile that was read, so an edit to any of them rebuilds the model.
add_custom_command(
  OUTPUT model.vmfb
  DEPFILE model.d
  COMMAND halcfg::halcfg compile "${PROJECT_SOURCE_DIR}/model.mlir" --config "${profiles}" -t product
          -o model.vmfb --depfile model.d
  VERBATIM)
add_custom_target(models ALL DEPENDS model.vmfb)
