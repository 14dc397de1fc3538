// Typed access to the `executable` of a GPU.
#pragma once

#include "halcfg/value.hpp"

namespace halcfg {

/// Paths within `executable`, for `set_at`.
namespace gpu_key {
inline constexpr std::string_view arch = "gpu.arch";
inline constexpr std::string_view wgp = "gpu.wgp";
inline constexpr std::string_view subgroup = "gpu.wgp.subgroup";
inline constexpr std::string_view subgroup_sizes = "gpu.wgp.subgroup_size_choices";
inline constexpr std::string_view mma = "gpu.wgp.mma";
inline constexpr std::string_view workgroup_memory = "gpu.wgp.max_workgroup_memory_bytes";
} // namespace gpu_key

/// Points into `executable`. For a CPU, each value is absent.
struct gpu_view {
  const value &executable;
  const value &arch = executable.at(gpu_key::arch);
  const value &features = executable.at("gpu.features");
  /// The limits of one workgroup processor. The members below are its entries.
  const value &wgp = executable.at(gpu_key::wgp);
  const value &compute = wgp["compute"];
  const value &storage = wgp["storage"];
  const value &max_threads = wgp["max_thread_count_per_workgroup"];
  const value &subgroup = executable.at(gpu_key::subgroup);
  const value &subgroup_sizes = executable.at(gpu_key::subgroup_sizes);
  const value &mma = executable.at(gpu_key::mma);
  const value &workgroup_memory = executable.at(gpu_key::workgroup_memory);

  bool has_subgroup_operations() const {
    for (const value &operation : subgroup.items())
      if (operation.text != "none")
        return true;
    return false;
  }

  bool depends_on_subgroup_size() const {
    return has_subgroup_operations() || !mma.items().empty();
  }
};

} // namespace halcfg
