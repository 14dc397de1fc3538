// NVIDIA compute capabilities. An architecture is a version, and later versions run its code.
#pragma once

#include "halcfg/impl/resolve/conflict.hpp"

namespace halcfg::detail {

/// `sm_90a` has the prefix `sm_`, the number 90 and the suffix `a`.
struct compute_capability {
  std::string prefix;
  std::int64_t number;
  std::string suffix;

  static std::optional<compute_capability> parse(std::string_view arch) {
    constexpr std::string_view digits = "0123456789";
    const std::size_t start = std::min(arch.find_first_of(digits), arch.size());
    const std::size_t end = std::min(arch.find_first_not_of(digits, start), arch.size());
    const std::optional<std::int64_t> number = parse_natural(arch.substr(start, end - start));
    if (!number || *number > std::numeric_limits<std::int32_t>::max())
      return std::nullopt;
    return compute_capability{std::string(arch.substr(0, start)), *number,
                              std::string(arch.substr(end))};
  }

  /// Returns the last version that runs this code. There is no bound unless a suffix restricts the
  /// code to one family or to one version.
  std::int64_t get_max_version(const load_queries &queries) const {
    if (suffix.empty())
      return std::numeric_limits<std::int64_t>::max();
    return queries.version && suffix == queries.version->family ? number / 10 * 10 + 9 : number;
  }
};

/// Reports `gpu` if it has more workgroup memory than `gpu_backend` lists for its version.
HALCFG_COLD void check_workgroup_memory(const backend &gpu_backend, const gpu_view &gpu,
                                        const location &owner, diagnostics &errors) {
  const auto &max_bytes = gpu_backend.at_load.workgroup_memory;
  const auto version = compute_capability::parse(gpu.arch.text);
  const auto limit = version ? max_bytes.find(version->number) : max_bytes.end();
  if (limit == max_bytes.end() || gpu.workgroup_memory.integer <= limit->second.integer ||
      errors.has_error_at(gpu.workgroup_memory.where))
    return;
  const std::string memory_path = get_executable_path(gpu_key::workgroup_memory);
  const std::string arch_path = get_executable_path(gpu_key::arch);
  errors.add(
      make_conflict_error(concat({memory_path, " = ", to_string(gpu.workgroup_memory),
                                  " is incompatible with ", arch_path, " = ", to_string(gpu.arch)}),
                          memory_path + " must be at most " + to_string(limit->second),
                          {{gpu.workgroup_memory.where, memory_path + " is set here"},
                           {gpu.arch.where, arch_path + " is set here"}},
                          owner));
}

} // namespace halcfg::detail
