// Definitions for baseline.hpp.
#pragma once

#include "halcfg/impl/compatibility/compatibility_checker.hpp"
#include "halcfg/impl/compatibility/intersection.hpp"
#include "halcfg/impl/support/value_builder.hpp"
#include "halcfg/resolve.hpp"

namespace halcfg {

namespace detail {

/// If `inputs` have no subgroup size in common, removes from `executable` what depends on one.
inline void resolve_common_subgroup_size(value &executable,
                                         const std::vector<const device *> &inputs) {
  const gpu_view common{executable};
  if (!common.subgroup_sizes || !common.subgroup_sizes.items().empty())
    return;
  // The size then affects only tiling, where too few threads cost more than too many.
  std::int64_t largest = 1;
  for (const device *input : inputs)
    for (const value &size : input->get_executable().get_gpu().subgroup_sizes.items())
      largest = std::max(largest, size.integer <= common.max_threads.integer ? size.integer : 1);
  set_at(executable, gpu_key::subgroup_sizes, std::vector{largest});
  set_at(executable, gpu_key::subgroup, strings{});
  set_at(executable, gpu_key::mma, value{});
}

/// Gives `executable` the features that all of `inputs` have, and the most capable CPU that needs
/// no others: one of the inputs if possible, or else a generic CPU.
inline void resolve_common_cpu(value &executable, const architecture &arch,
                               const std::vector<const device *> &inputs) {
  const auto get_cpu = [](const device *input) { return input->get_executable().get_cpu(); };
  strings common = get_effective_features(arch, get_cpu(inputs[0])).names;
  for (const device *input : inputs) {
    const strings available = get_effective_features(arch, get_cpu(input)).names;
    common = subtract_set(common, subtract_set(common, available)); // The intersection.
  }

  value cpu = value::string(arch.generic_cpus.front());
  for (const std::string &name : arch.generic_cpus)
    if (subtract_set(get_effective_features(arch, value::string(name), {}).names, common).empty())
      cpu = value::string(name);
  for (const device *input : inputs) {
    const cpu_view candidate = get_cpu(input);
    const effective_features features = get_effective_features(arch, candidate);
    if (features.is_complete &&
        (remove_unemitted_features(arch, subtract_set(features.names, common)).empty() ||
         all_of(inputs,
                [&](const device *other) { return get_cpu(other).name == candidate.name; })))
      cpu = candidate.name;
  }

  std::vector<value> triple_features;
  for (const std::string &name :
       get_list(arch.gains, get_triple_prefix(executable[cpu_key::triple].text)))
    triple_features.push_back(value::string('+' + name));
  const strings defaults =
      get_effective_features(arch, cpu, value::list(std::move(triple_features))).names;
  // Features that no kernel uses stay as the selected CPU has them, which keeps the profile short.
  common = remove_unemitted_features(arch, common);
  for (const std::string &name : defaults)
    if (contains(arch.never_emitted, name))
      common.push_back(name);
  executable.set(cpu_key::features, get_feature_changes(arch, defaults, common));
  executable.set(cpu_key::name, std::move(cpu));
}

inline void report_obstacles(const device &host, const std::vector<obstacle> &obstacles,
                             diagnostics &errors) {
  for (const obstacle &reason : obstacles)
    errors.add({host.where,
                concat({"there is no baseline: ", reason.get_topic(), ": ", reason.message}),
                "a bundle or a select can carry code for each",
                {},
                reason.is_certain ? severity::error : severity::unknown});
}

inline diagnostics find_conflicts(const device &code, const std::vector<const device *> &hosts) {
  diagnostics errors;
  for (const device *host : hosts)
    report_obstacles(*host, compatibility_checker(code, *host).get_conflicts(), errors);
  return errors;
}

/// Returns the table of the baseline of `inputs`, of which the first conflicts with no other.
inline value make_baseline_table(const std::vector<const device *> &inputs) {
  const device &first = *inputs[0];
  value table = first.table;
  value executable = first.get_executable_table();
  for (const device *input : inputs) {
    if (first.backend->is_portable)
      break;
    for (const char *section : {"config", "driver", "options", "run"}) {
      value common = table[section];
      for (const value &entry : first.table[section].entries())
        if (entry != input->table[section][entry.key])
          common.set(entry.key, {});
      table.set(section, std::move(common));
    }
    executable = intersect(executable, input->get_executable_table(), first.backend->executable);
  }
  if (all_of(inputs,
             [&](auto *input) { return input->get_executable() == first.get_executable(); }))
    return table;
  if (has_target_id_format(executable))
    executable.set("format", {});
  resolve_common_subgroup_size(executable, inputs);
  if (const architecture *arch = first.get_executable().get_architecture())
    resolve_common_cpu(executable, *arch, inputs);
  table.set("executable", std::move(executable));
  return table;
}

} // namespace detail

HALCFG_INLINE result<device> baseline(const catalogue &profiles, const std::vector<device> &devices,
                                      const std::string &name) {
  using namespace detail;
  std::vector<const device *> inputs;
  for (const device &root : devices)
    for (const device *leaf : get_leaf_devices({&root}))
      inputs.push_back(leaf);
  if (inputs.empty())
    return diagnostic{{}, "a baseline needs at least one device"};

  // A conflict may be asymmetric: an embedded ELF loads wherever a system library does, but not the
  // reverse. So an input whose code conflicts with no other is moved to the front.
  auto portable = inputs.begin();
  while (portable != inputs.end() && !find_conflicts(**portable, inputs).empty())
    ++portable;
  if (portable == inputs.end())
    return find_conflicts(*inputs[0], inputs);
  std::rotate(inputs.begin(), portable, portable + 1);

  result<device> common = resolve(profiles, name, make_baseline_table(inputs));
  if (!common)
    return common;
  diagnostics errors;
  for (const device *input : inputs)
    report_obstacles(*input, compatibility_checker(*common, *input).get_obstacles(), errors);
  return errors.empty() ? common : errors;
}

} // namespace halcfg
