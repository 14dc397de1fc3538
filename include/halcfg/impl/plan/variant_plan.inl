// Definitions for variant_plan.hpp.
#pragma once

#include "halcfg/impl/compatibility/compatibility_checker.hpp"
#include "halcfg/impl/plan/type_options.hpp"
#include "halcfg/impl/resolve/cpu/load_conditions.hpp"
#include "halcfg/impl/resolve/driver.hpp"

#include <map>
#include <utility>

namespace halcfg {

namespace detail {

/// Reports two devices of `source` that are the same hardware at run time, although no hardware
/// runs the code of both. All CPUs of a process count as the same hardware.
inline void check_shared_hardware(const program &source, diagnostics &errors) {
  const auto cannot_run = [](const device &code, const device &host) {
    return any_of(compatibility_checker(code, host).get_obstacles(), [&](const obstacle &reason) {
      return reason.is_certain &&
             (!code.get_executable().is_cpu() || reason.type == obstacle::kind::architecture);
    });
  };
  std::map<std::string, const program::named_device *> first_by_hardware;
  for (const program::named_device &entry : source.devices) {
    const device &leaf = entry.device;
    if (!leaf.is_leaf() || leaf.backend->is_portable)
      continue;
    const bool is_cpu = leaf.get_executable().is_cpu();
    const std::string ordinal = std::to_string(get_targets(leaf).front().get_ordinal());
    const std::string hardware_key =
        is_cpu ? leaf.get_id()
               : concat({leaf.get_id(), "\n", leaf.get_executable().get_format(), "\n", ordinal});
    const program::named_device &first =
        *first_by_hardware.try_emplace(hardware_key, &entry).first->second;
    if (cannot_run(leaf, first.device) && cannot_run(first.device, leaf))
      errors.add(make_device_pair_error(
          source.where, first.device, leaf,
          concat({"the devices ", quote(first.name), " and ", quote(entry.name), " are both ",
                  is_cpu ? "this process's CPU" : leaf.get_id() + " device " + ordinal,
                  ", which cannot be both ", quote(first.device.name), " and ", quote(leaf.name)}),
          is_cpu ? "for one module that runs on either, use a bundle"
                 : "give one of them another ordinal"));
  }
}

/// Reports `target` if none of its executables has all the capabilities in `required`.
inline void check_capabilities(const device_target &target, const type_capabilities &required,
                               diagnostics &errors) {
  using enum type_capability;
  for (const executable_target &executable : target.executables)
    if (!find_missing_capability(executable, required))
      return;
  const executable_target &first = target.executables[0];
  const type_capability missing = *find_missing_capability(first, required);
  const std::string bits = missing == fp64 ? "64" : missing == b8 || missing == int8 ? "8" : "16";
  const std::string name = quote(first.get_device().name);
  const bool is_storage = is_storage_capability(missing);
  errors.add(
      {(is_storage ? first.get_gpu().storage : first.get_gpu().compute).where,
       is_storage ? concat({"the module has buffers of ", bits, "-bit elements, which ", name,
                            " cannot store and IREE emulates incorrectly"})
                  : concat({"the module computes in ", bits, "-bit integers, which ", name,
                            " lacks and IREE emulates incorrectly"}),
       concat({"if the GPU has ",
               is_storage ? "storageBuffer" + bits + "BitAccess" : "shaderInt" + bits, ", add ",
               quote(to_string(missing)), " to gpu.wgp.", is_storage ? "storage" : "compute",
               "; otherwise use 32-bit types in the model"})});
}

} // namespace detail

HALCFG_INLINE bool variant_plan::depends_on_capabilities(const program &source) {
  using enum type_capability;
  return detail::any_of(get_leaf_devices(get_devices(source)), [](const device *leaf) {
    return detail::find_missing_capability(leaf->get_executable(), {b8, b16, int8, int16});
  });
}

HALCFG_INLINE result<variant_plan> variant_plan::create(const program &source,
                                                        type_capabilities capabilities) {
  using namespace detail;
  variant_plan plan;
  plan.capabilities_ = std::move(capabilities);
  const std::vector<const device *> devices = get_devices(source);
  diagnostics errors;
  for (const device *root : devices) {
    errors.add(check_variant_selection(*root));
    for (const device_target &target : get_targets(*root)) {
      check_capabilities(target, plan.capabilities_, errors);
      if (const device &leaf = target.executables[0].get_device();
          target.has_fallback && !target.is_bundle && !plan.has_fallback(leaf))
        plan.leaves_with_fallback_.push_back(leaf);
    }
  }
  if (errors.empty() && devices.size() > 1) {
    check_single_formats(find_format_conflicts(devices), errors);
    check_shared_hardware(source, errors);
  }
  if (!errors.empty())
    return errors;

  plan.add_entries(source);
  plan.assign_tags(!find_cross_device_conflicts(devices).empty());
  if (const value &model = source.options["execution-model"];
      source.has_inline_execution_model() && !plan.entries_.empty())
    return diagnostic{model.where,
                      "execution-model = " + to_string(model) +
                          " cannot query a device to select a variant",
                      "name one device that needs no test at load"};
  return plan;
}

/// Adds one entry, without a tag, for each distinct variant of `source`.
HALCFG_INLINE void variant_plan::add_entries(const program &source) {
  std::vector<std::size_t> counted_by_ordinal;
  for (const program::named_device &owner : source.devices) {
    const std::vector<device_target> targets = get_targets(owner.device);
    for (const device_target &target : targets) {
      const bool precedes_other_id = detail::any_of(targets, [&](const device_target &other) {
        return &other > &target && other.id != target.id;
      });
      const result<std::vector<fat_variant>> variants = get_variants(target);
      for (const fat_variant &variant : *variants) {
        const std::size_t index = find_index(variant);
        if (index == entries_.size())
          entries_.push_back({variant});
        entries_[index].devices.insert(owner.name);
        entries_[index].decides_device |= precedes_other_id;
        if (target.get_ordinal() > 0 && variant.features.empty())
          counted_by_ordinal.push_back(index);
      }
    }
  }
  // An ordinal counts the devices that match, so conditions must not change which ones do.
  for (const std::size_t index : counted_by_ordinal)
    entries_[index].decides_device = false;
}

/// Removes the entries that IREE selects correctly by itself, and sorts and tags the others.
HALCFG_INLINE void variant_plan::assign_tags(bool has_cross_device_conflicts) {
  strings formats;
  for (const entry &candidate : entries_)
    formats.push_back(candidate.variant.get_format());
  const auto shares_format = [&](const fat_variant &variant) {
    return std::count(formats.begin(), formats.end(), variant.get_format()) > 1;
  };
  for (entry &candidate : std::exchange(entries_, {})) {
    const fat_variant &variant = candidate.variant;
    if (has_cross_device_conflicts || variant.has_conditions() || !variant.left_out.empty() ||
        shares_format(variant))
      entries_.push_back(std::move(candidate));
    else
      add_cpu_requirement(variant, variant.get_format());
  }
  std::sort(entries_.begin(), entries_.end(),
            [](const entry &a, const entry &b) { return is_tried_before(a.variant, b.variant); });
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const fat_variant &variant = entries_[i].variant;
    std::string &tag = entries_[i].tag;
    tag = variant.get_format();
    // The four-digit index orders the tags. The profile name is for the runtime's error when no
    // variant fits, which lists the tags.
    if (shares_format(variant) ||
        (!variant.rank.empty() &&
         !text::contains(variant.compiled.backend->at_load.single_formats, tag)))
      tag += '.' + std::to_string(10'000 + i).substr(1) + '.' + variant.compiled.name;
    add_cpu_requirement(variant, tag);
  }
}

HALCFG_INLINE void variant_plan::add_cpu_requirement(const fat_variant &variant, std::string tag) {
  using namespace detail;
  const architecture *arch = get_testable_architecture(variant.compiled);
  if (!arch || variant.has_conditions() || driver_view{variant.compiled}.may_hide_cpu_features())
    return;
  // Only this copy loses the features that cannot be tested.
  fat_variant tested = variant;
  add_cpu_feature_conditions(tested, *arch);
  if (!tested.features.empty())
    cpu_requirements_.push_back({std::move(tag), variant.compiled, std::move(tested.features)});
}

HALCFG_INLINE bool variant_plan::has_fallback(const device &leaf) const {
  return detail::any_of(leaves_with_fallback_,
                        [&](const device &other) { return is_same_code(other, leaf); });
}

HALCFG_INLINE result<std::vector<fat_variant>>
variant_plan::get_variants(device_target target) const {
  target.has_fallback = has_fallback(target.executables[0].get_device());
  std::vector<executable_target> capable;
  for (const executable_target &executable : target.executables)
    if (!detail::find_missing_capability(executable, capabilities_))
      capable.push_back(executable);
  if (!capable.empty())
    target.executables = std::move(capable);
  return get_fat_variants(target);
}

HALCFG_INLINE std::size_t variant_plan::find_index(const fat_variant &variant) const {
  const entry *match = detail::find_first(entries_, [&](const entry &candidate) {
    return candidate.variant.rank == variant.rank &&
           is_same_code(candidate.variant.compiled, variant.compiled);
  });
  return match ? static_cast<std::size_t>(match - entries_.data()) : entries_.size();
}

HALCFG_INLINE const variant_plan::entry *variant_plan::find(std::string_view tag) const {
  return detail::find_first(entries_, [&](const entry &candidate) { return candidate.tag == tag; });
}

HALCFG_INLINE device variant_plan::apply(const device &root) const {
  device tagged = root;
  if (root.type == device::kind::select) {
    for (auto &member : tagged.members)
      member = std::make_shared<device>(apply(*member));
    return tagged;
  }

  auto variants = get_variants(get_targets(root).front());
  if (!variants) // `root` is an alias that is not a device of the program.
    return tagged;
  tagged.members.clear();
  for (fat_variant &variant : *variants) {
    if (const std::size_t index = find_index(variant); index < entries_.size())
      set_at(variant.compiled.table, "executable.format", entries_[index].tag);
    if (root.is_leaf())
      return variant.compiled;
    tagged.members.push_back(std::make_shared<device>(variant.compiled));
  }
  return tagged;
}

} // namespace halcfg
