// Definitions for fits.hpp.
#pragma once

#include "halcfg/impl/compatibility/compatibility_checker.hpp"
#include "halcfg/impl/resolve/gpu/load_conditions.hpp"
#include "halcfg/impl/resolve/variants/selection.hpp"

#include <map>

namespace halcfg {

namespace detail {

/// Returns whether the runtime on `host` would load `variant`. The code may still fail there, since
/// the runtime tests less than the code needs; `compatibility_checker` reports that.
inline bool would_load(const fat_variant &variant, const device &host) {
  if (variant.compiled.get_id() != host.get_id())
    return false;
  const executable_target code(variant.compiled), hardware(host);
  const architecture *arch = code.get_architecture(), *host_arch = hardware.get_architecture();
  if (arch && host_arch)
    return arch->name == host_arch->name &&
           subtract_set(variant.features, get_effective_features(*arch, hardware.get_cpu()).names)
               .empty();
  if (has_target_id_format(code.get_table()))
    return matches_target_id(code.get_gpu(), hardware.get_gpu());
  return satisfies_gpu_conditions(variant, host);
}

/// Returns whether code for `code` runs on the leaf `host`.
inline fit fits_leaf(const device &code, const device &host) {
  if (code.is_leaf())
    return {compatibility_checker(code, host).get_obstacles()};
  fit rejection;
  for (const diagnostic &error : check_variant_selection(code))
    rejection.obstacles.push_back({obstacle::kind::variants, error.message});
  if (!rejection.obstacles.empty())
    return rejection;

  std::vector<fat_variant> variants;
  for (const device_target &alternative : get_targets(code)) {
    const result<std::vector<fat_variant>> target_variants = get_fat_variants(alternative);
    variants.insert(variants.end(), target_variants->begin(), target_variants->end());
  }
  const auto loads_without_features = [&](const fat_variant &variant) {
    return variant.features.empty() && would_load(variant, host);
  };
  for (const fat_variant &variant : variants) {
    fit variant_fit{compatibility_checker(variant.compiled, host).get_obstacles()};
    if (!would_load(variant, host)) {
      rejection.add(variant_fit);
      continue;
    }
    if (driver_view{host}.may_hide_cpu_features() && !any_of(variants, loads_without_features))
      variant_fit.obstacles.push_back(
          {obstacle::kind::driver,
           concat({"every variant tests CPU features, and the runtime on ", host.name,
                   " may report none, as it does on Windows"}),
           /*is_certain=*/false});
    return {variant_fit.obstacles, {{host.name, variant.compiled.name}}};
  }
  if (rejection.obstacles.empty())
    rejection.obstacles.push_back(
        {obstacle::kind::variants, host.name + " satisfies the load conditions of no variant"});
  return rejection;
}

/// The devices of a machine, indexed by the id and the ordinal under which the runtime finds them.
class device_index {
public:
  explicit device_index(const program &machine) {
    for (const device *root : get_devices(machine)) {
      const device_target target = get_targets(*root).front();
      devices_.try_emplace({target.id, target.get_ordinal()}, root);
      // A CPU's driver can be opened any number of times.
      if (target.executables[0].is_cpu() || target.executables[0].get_backend().is_portable)
        devices_.try_emplace({target.id, any_ordinal}, root);
    }
  }

  /// Returns whether code for `code` runs on the device that the runtime selects for it.
  fit check_fit(const device &code) const {
    strings missing_devices;
    fit first_failure;
    for (const device_target &alternative : get_targets(code)) {
      const std::int64_t ordinal = alternative.get_ordinal();
      auto host = devices_.find({alternative.id, ordinal});
      if (host == devices_.end())
        host = devices_.find({alternative.id, any_ordinal});
      if (host == devices_.end()) {
        missing_devices.push_back(alternative.id +
                                  (ordinal == 0 ? "" : '[' + std::to_string(ordinal) + ']'));
        continue;
      }
      // A select skips a device that loads none of its variants.
      fit host_fit = fits(code, *host->second);
      if (host_fit || !host_fit.choices.empty())
        return host_fit;
      if (first_failure.obstacles.empty())
        first_failure = std::move(host_fit);
    }
    if (!first_failure.obstacles.empty())
      return first_failure;
    return {
        {{obstacle::kind::runtime_device, "the machine has no " + join(missing_devices, " or ")}}};
  }

private:
  static constexpr std::int64_t any_ordinal = -1;

  std::map<std::pair<std::string, std::int64_t>, const device *> devices_;
};

} // namespace detail

HALCFG_INLINE fit fits(const device &code, const device &host) {
  fit combined;
  for (const device *leaf : get_leaf_devices({&host})) {
    combined.add(detail::fits_leaf(code, *leaf));
    if (const detail::driver_view driver{*leaf};
        !driver.caveat.empty() && combined.verdict() != fit::answer::no)
      combined.obstacles.push_back({obstacle::kind::driver, driver.caveat, /*is_certain=*/false});
  }
  return combined;
}

HALCFG_INLINE fit fits(const device &code, const program &machine) {
  return detail::device_index(machine).check_fit(code);
}

HALCFG_INLINE fit fits(const program &code, const program &machine) {
  const detail::device_index hosts(machine);
  fit combined;
  for (const device *root : get_devices(code))
    combined.add(hosts.check_fit(*root));
  return combined;
}

} // namespace halcfg
