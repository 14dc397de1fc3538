// Uses the model alone, with no LLVM: read_profile CONFIG_DIR sm_80
#include <halcfg/halcfg.hpp>
#include <iostream>

int main(int, char **argv) {
  const halcfg::catalogue profiles = halcfg::load({argv[1]});
  const halcfg::result<halcfg::device> gpu = halcfg::resolve(profiles, argv[2]);
  if (!gpu) {
    std::cerr << to_string(gpu.errors());
    return 1;
  }
  const auto bytes = gpu->get<std::int64_t>("executable.gpu.wgp.max_workgroup_memory_bytes");
  std::cout << bytes.value_or(0) << " bytes of shared memory\n" << to_mlir(*gpu) << '\n';
}
