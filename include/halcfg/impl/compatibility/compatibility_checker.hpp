// Compares an executable with a leaf device key by key, using the `fit` rule of each key.
#pragma once

#include "halcfg/impl/compatibility/obstacle.hpp"
#include "halcfg/impl/resolve/cpu/effective_features.hpp"
#include "halcfg/impl/resolve/cpu/triple.hpp"
#include "halcfg/impl/resolve/driver.hpp"
#include "halcfg/impl/resolve/gpu/amd.hpp"
#include "halcfg/impl/resolve/gpu/nvidia.hpp"

namespace halcfg::detail {

/// Finds the obstacles to running code for the leaf `code` on the leaf `host`.
class compatibility_checker {
public:
  compatibility_checker(const device &code, const device &host) : code_(code), host_(host) {
    compare_devices();
  }

  /// Returns the obstacles that using fewer features would not remove: another API, architecture or
  /// ABI.
  std::vector<obstacle> get_conflicts() && { return std::move(conflicts_); }

  /// Returns the conflicts, then each feature or limit that the code needs and the host lacks.
  std::vector<obstacle> get_obstacles() && {
    conflicts_.insert(conflicts_.end(), missing_capabilities_.begin(), missing_capabilities_.end());
    return std::move(conflicts_);
  }

private:
  using kind = obstacle::kind;

  /// A value for `obstacle::is_certain`.
  static constexpr bool uncertain = false;

  std::string describe_mismatch(std::string_view required, std::string_view available) const {
    return concat({code_.get_device().name, " needs ", required.empty() ? "none" : required,
                   ", and ", get_host_name(), " has ", available.empty() ? "none" : available});
  }

  std::string describe_mismatch(const value &required, const value &available) const {
    return describe_mismatch(required ? format_item(required) : "",
                             available ? format_item(available) : "");
  }

  std::string describe_missing(const strings &items) const {
    return concat({get_host_name(), " lacks ", join(items, ", ")});
  }

  const std::string &get_host_name() const { return host_.get_device().name; }

  void add_missing_field(const std::string &path, std::string message, bool is_certain = true) {
    missing_capabilities_.push_back({kind::field, std::move(message), is_certain, path});
  }

  static std::string get_platform(const executable_target &executable) {
    const value &platform =
        executable.get_device().get_options()[executable.get_backend().platform_option];
    return platform ? platform.text : executable.get_backend().default_platform;
  }

  void compare_devices() {
    const std::string &code_id = code_.get_device().get_id(),
                      &host_id = host_.get_device().get_id();
    if (code_id != host_id)
      return conflicts_.push_back({kind::runtime_device, describe_mismatch(code_id, host_id)});
    const std::string code_platform = get_platform(code_), host_platform = get_platform(host_);
    if (code_.get_backend().is_portable || (code_ == host_ && code_platform == host_platform))
      return;
    if (code_.get_backend_name() != host_.get_backend_name())
      return conflicts_.push_back(
          {kind::backend, describe_mismatch(code_.get_backend_name(), host_.get_backend_name()),
           uncertain});
    if (code_platform != host_platform)
      conflicts_.push_back({kind::platform, describe_mismatch(code_platform, host_platform)});

    if (code_.is_cpu()) {
      const architecture *arch = code_.get_architecture(), *host_arch = host_.get_architecture();
      if (!arch || !host_arch)
        return conflicts_.push_back(
            {kind::architecture,
             "the triple of " + (arch ? host_ : code_).get_device().name + " is unknown",
             uncertain});
      if (arch->name != host_arch->name)
        return conflicts_.push_back(
            {kind::architecture, describe_mismatch(arch->name, host_arch->name)});
      compare_triples(*arch);
      compare_cpu_features(*arch);
    }
    compare_records(code_.get_table(), host_.get_table(), code_.get_backend().executable, {});
  }

  void compare_records(const value &required, const value &available, const field_schema &schema,
                       const std::string &path) {
    for (const std::string &name : get_key_union(required, available)) {
      const field_schema &field = schema.get_entry_schema(name);
      const bool is_irrelevant = (field.fit == field_schema::fit_rule::subgroup_sizes &&
                                  !code_.get_gpu().depends_on_subgroup_size()) ||
                                 (name == "format" && has_target_id_format(required));
      if (!is_irrelevant && !are_equivalent(required[name], available[name], field))
        compare_values(required[name], available[name], field, join_key_path(path, name));
    }
  }

  void compare_values(const value &required, const value &available, const field_schema &schema,
                      const std::string &path) {
    using enum field_schema::fit_rule;
    switch (schema.fit) {
    case tuning:
    case cpu:
      return;
    case unknown:
      if (schema.type == field_schema::kind::record && !schema.list)
        return compare_records(required, available, schema, path);
      [[fallthrough]];
    case same:
      return conflicts_.push_back(
          {kind::field, describe_mismatch(required, available), schema.fit == same, path});
    case subgroup_sizes:
      if (!subtract_set(format_items(required), format_items(available)).empty())
        add_missing_field(path, describe_mismatch(required, available));
      return;
    case subset:
      if (schema.is_feature_list())
        return compare_features(format_items(required), format_items(available), schema, path);
      if (const strings missing = subtract_set(format_items(required), format_items(available));
          !missing.empty())
        add_missing_field(path, describe_missing(missing));
      return;
    case at_most:
      if (required && !is_within_limits(required.items(), available.items()))
        add_missing_field(path, describe_mismatch(required, available),
                          static_cast<bool>(available));
      return;
    case compute_capability:
      return compare_compute_capabilities(required.text, available.text);
    }
  }

  static bool is_within_limits(std::span<const value> numbers, std::span<const value> maximums) {
    bool is_within = numbers.size() == maximums.size();
    for (std::size_t i = 0; is_within && i < numbers.size(); ++i)
      is_within = numbers[i].as<double>() <= maximums[i].as<double>();
    return is_within;
  }

  /// A GPU's feature list is not exhaustive, so a feature that it omits is unknown.
  void compare_features(const strings &required, const strings &available,
                        const field_schema &schema, const std::string &path) {
    for (const std::string &feature : subtract_set(required, available)) {
      const std::string opposite = negate_feature(feature);
      if (const std::string *pattern = find_level(schema, feature)) {
        if (const std::string level = find_highest_level(available, *pattern);
            is_lower_level(level, feature))
          compare_levels(feature, level, path);
      } else if (contains(available, opposite)) {
        add_missing_field(path, describe_mismatch(feature, opposite));
      } else {
        add_missing_field(path,
                          concat({code_.get_device().name, " needs ", feature, ", which ",
                                  get_host_name(), " does not state"}),
                          uncertain);
      }
    }
  }

  /// The host's target has the level `available`, which is below `required`. If the level is a
  /// limit of the driver and not of the GPU, as PTX's is, the driver's version decides.
  void compare_levels(const std::string &required, const std::string &available,
                      const std::string &path) {
    const driver_view driver{host_.get_device()};
    const std::optional<bool> is_accepted = driver.accepts_level(required);
    if (!host_.get_backend().detection.drivers)
      add_missing_field(path, describe_mismatch(required, available));
    else if (!is_accepted)
      add_missing_field(
          path, describe_mismatch(required, available) + ", though its driver may accept more",
          uncertain);
    else if (!*is_accepted)
      add_missing_field(path, describe_mismatch(required, "driver " + to_string(driver.version)));
  }

  /// PTX runs on later GPUs, unless a suffix restricts it to one version (`a`) or one family (`f`).
  /// A host without a suffix stands for its successors too, so it may not run such code.
  void compare_compute_capabilities(const std::string &required, const std::string &available) {
    const auto code = compute_capability::parse(required);
    const auto host = compute_capability::parse(available);
    const std::string message = describe_mismatch(required, available);
    if (!code || !host)
      return conflicts_.push_back({kind::compute_capability, message, uncertain});
    const load_queries &queries = code_.get_backend().at_load;
    if (host->number < code->number || host->number > code->get_max_version(queries))
      missing_capabilities_.push_back({kind::compute_capability, message});
    else if (host->get_max_version(queries) > code->get_max_version(queries))
      missing_capabilities_.push_back(
          {kind::compute_capability, message + ", which stands for later GPUs too", uncertain});
  }

  /// A triple's first component may imply features, as `armv7em` does. The rest names the operating
  /// system, which does not matter to IREE's embedded ELF.
  void compare_triples(const architecture &arch) {
    const value &code_triple = code_.get_cpu().triple, &host_triple = host_.get_cpu().triple;
    const std::string code_subarch = get_subarchitecture(arch, code_triple.text);
    const std::string host_subarch = get_subarchitecture(arch, host_triple.text);
    if (code_subarch != host_subarch)
      conflicts_.push_back(
          {kind::architecture, describe_mismatch(code_subarch, host_subarch), uncertain});
    const std::string &code_format = code_.get_format(), &host_format = host_.get_format();
    if (code_format.ends_with("-unknown"))
      return conflicts_.push_back(
          {kind::format,
           concat({"no runtime loads ", code_format,
                   ", which IREE gives a thumb triple; compile for ", code_subarch, " instead"})});
    if (code_format.starts_with("embedded-") && host_format != "static")
      return;
    const auto get_system = [](std::string_view triple) {
      return triple.substr(std::min(triple.find('-'), triple.size()));
    };
    if (code_format != host_format)
      conflicts_.push_back({kind::format, describe_mismatch(code_format, host_format),
                            host_format.starts_with("system-")});
    else if (get_system(code_triple.text) != get_system(host_triple.text))
      conflicts_.push_back({kind::system, describe_mismatch(code_triple, host_triple), uncertain});
  }

  /// Returns the features of `cpu`, with those of the architecture version that its triple names:
  /// the triple `armv7em` has the feature `armv7e-m`.
  static effective_features get_host_features(const architecture &arch, const cpu_view &cpu) {
    const std::string prefix = normalize_name(get_triple_prefix(cpu.triple.text));
    std::vector<value> changes;
    for (const auto &[name, implied] : arch.database->features)
      if (name.starts_with(arch.name) && normalize_name(name) == prefix)
        changes.push_back(value::string('+' + name));
    for (const value &change : cpu.features.items())
      changes.push_back(change);
    return get_effective_features(arch, cpu.name, value::list(std::move(changes)));
  }

  void compare_cpu_features(const architecture &arch) {
    const cpu_view code_cpu = code_.get_cpu(), host_cpu = host_.get_cpu();
    const effective_features required = get_effective_features(arch, code_cpu);
    const effective_features available = get_host_features(arch, host_cpu);
    strings missing =
        remove_unemitted_features(arch, subtract_set(required.names, available.names));
    for (const std::string &level :
         code_.get_backend().executable.get_entry_schema(cpu_key::features).levels) {
      if (const std::string length = find_highest_level(missing, level); !length.empty())
        missing_capabilities_.push_back(
            {kind::vector_length,
             describe_mismatch(length, find_highest_level(available.names, level)),
             available.is_complete});
      std::erase_if(missing, [&](const std::string &name) { return matches(level, name); });
    }
    if (!missing.empty())
      missing_capabilities_.push_back(
          {kind::cpu_features, describe_missing(missing), available.is_complete});

    // Code for a CPU with unknown features fits a host with the same CPU name, unless the host's
    // profile removes a feature.
    const bool host_removes_feature =
        any_of(subtract_set(host_cpu.features.get_texts(), code_cpu.features.get_texts()),
               [](const std::string &change) { return change.starts_with('-'); });
    if (!required.is_complete && (code_cpu.name != host_cpu.name || host_removes_feature))
      missing_capabilities_.push_back({kind::cpu_features,
                                       "the features of " + code_cpu.name.text + " are unknown",
                                       uncertain});
  }

  executable_target code_;
  executable_target host_;
  std::vector<obstacle> conflicts_;
  std::vector<obstacle> missing_capabilities_;
};

} // namespace halcfg::detail
