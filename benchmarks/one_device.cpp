// Prints one device's target through the headers alone: one_device CONFIG_DIR all|part NAME

#include <halcfg/halcfg.hpp>

#include <cstdio>

int main(int, char **argv) {
  halcfg::library files({argv[1]});
  const halcfg::catalogue profiles =
      argv[2] == std::string_view("all") ? files.all() : files.part({argv[3]});
  const halcfg::result<halcfg::device> device = halcfg::resolve(profiles, argv[3]);
  std::puts((device ? to_mlir(*device) : to_string(device.errors())).c_str());
  return device ? 0 : 1;
}
