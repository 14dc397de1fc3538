// Determines the CPU features that a module tests before it loads a variant. The variant loses all
// other features, since the CPU that loads it may lack them.
#pragma once

#include "halcfg/impl/resolve/variants/variant.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg::detail {

/// Returns the architecture of `leaf` if the runtime can test its CPU features, or else null.
inline const architecture *get_testable_architecture(const device &leaf) {
  const architecture *arch = leaf.get_executable().get_architecture();
  return arch && arch->at_load ? arch : nullptr;
}

inline void add_cpu_feature_conditions(fat_variant &variant, const architecture &arch) {
  value executable = variant.compiled.get_executable_table();
  const value features = executable[cpu_key::features];
  const strings listed = features.get_texts();
  strings guaranteed = arch.at_load->baseline;
  for (std::size_t i = arch.at_load->features.size(); i-- > 0;) {
    const auto &[tested, implied] = arch.at_load->features[i];
    if (!contains(listed, '+' + tested))
      continue;
    variant.features.push_back(tested);
    variant.rank.push_back(static_cast<std::int64_t>(i));
    guaranteed.push_back(tested);
    guaranteed.insert(guaranteed.end(), implied.begin(), implied.end());
  }

  // LLVM enables all the features of a named CPU. So either a generic CPU replaces the name, or
  // each untested feature is disabled explicitly.
  const value &generic_cpu = arch.at_load->cpu;
  std::vector<value> retained;
  for (value feature : features.items()) {
    if (feature.text.starts_with('+') && !contains(guaranteed, feature_name(feature.text))) {
      variant.left_out.emplace_back(feature_name(feature.text));
      if (generic_cpu)
        continue;
      feature.text[0] = '-';
    }
    retained.push_back(std::move(feature));
  }
  executable.set(cpu_key::features, features.with_children(std::move(retained)));
  if (generic_cpu && !variant.left_out.empty())
    executable.set(cpu_key::name, generic_cpu);

  // A removed feature may have been the one that determined the vector size.
  const auto get_vector_bytes = [&](const strings &names) {
    return arch.compute_vector_bytes([&](std::string_view name) { return contains(names, name); });
  };
  if (get_vector_bytes(variant.left_out) > get_vector_bytes(guaranteed))
    set_at(executable, cpu_key::vector_bytes,
           std::min(get_vector_bytes(guaranteed), executable[cpu_key::vector_bytes].integer));
  if (executable["vscale_range"])
    variant.left_out.emplace_back("vscale_range");
  executable.set("vscale_range", {});
  variant.compiled.table.set("executable", std::move(executable));
}

} // namespace halcfg::detail
