// Keeps a fleet's shared module loadable on a member whose runtime reports no CPU features.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/cpu/load_conditions.hpp"
#include "halcfg/impl/resolve/driver.hpp"
#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/impl/schema/equivalence.hpp"
#include "halcfg/resolve.hpp"

namespace halcfg::detail {

/// Adds to `bundle` a variant for the generic CPU of `host`, if the runtime on `host` may report no
/// features and every variant of its format tests for some.
inline void add_fallback_variant(const catalogue &profiles, device &bundle, const device &host) {
  const architecture *arch = get_testable_architecture(host);
  if (bundle.type != device::kind::bundle || !arch || !driver_view{host}.may_hide_cpu_features())
    return;
  const result<std::vector<fat_variant>> variants = get_fat_variants(get_targets(bundle).front());
  if (!variants || any_of(*variants, [&](const fat_variant &variant) {
        return variant.features.empty() &&
               variant.get_format() == host.get_executable().get_format();
      }))
    return;
  strings features = subtract_set(arch->at_load->baseline, arch->always.get_texts());
  for (std::string &feature : features)
    feature.insert(0, "+");
  value executable = host.get_executable_table();
  set_at(executable, cpu_key::name, arch->generic_cpus.front());
  set_at(executable, cpu_key::vector_bytes, value());
  set_at(executable, cpu_key::features, features);
  value table = bundle.table;
  table.set("executable", std::move(executable));
  if (result<device> fallback = resolve(profiles, arch->name, table))
    bundle.members.push_back(std::make_shared<device>(*std::move(fallback)));
}

} // namespace halcfg::detail
