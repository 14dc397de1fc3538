// AMD target ids, such as `gfx942:sramecc+:xnack-`, which name an architecture and its modes.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/gpu/view.hpp"
#include "halcfg/impl/schema/equivalence.hpp"

namespace halcfg::detail {

/// Returns whether the format of `executable` is its target id, as on `amdgpu`. The runtime
/// distinguishes such GPUs by itself.
HALCFG_COLD bool has_target_id_format(const value &executable) {
  const std::string &arch = executable.at(gpu_key::arch).text;
  return !arch.empty() && executable["format"].text.starts_with(arch);
}

/// Returns `:sramecc+:xnack-` for the features `+sramecc` and `-xnack`.
HALCFG_COLD std::string format_target_id_modes(const value &features) {
  strings modes;
  for (const value &feature : features.items())
    modes.push_back(concat({":", feature_name(feature.text), feature.text.substr(0, 1)}));
  sort_strings(modes);
  return join(modes, "");
}

/// Returns whether the runtime on `host` loads `code`. Modes conflict only if their signs differ.
HALCFG_COLD bool matches_target_id(const gpu_view &code, const gpu_view &host) {
  return code.arch == host.arch && !any_of(code.features.items(), [&](const value &mode) {
           return contains(host.features.get_texts(), negate_feature(mode.text));
         });
}

} // namespace halcfg::detail
