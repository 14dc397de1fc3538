// Computes the feature list for IREE from a CPU's default features and a profile's changes.
//
// IREE's code generator looks for exact `+name` items, without implication or cancellation, while
// LLVM starts from the CPU name and applies the list. The result must mean the same to both.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/schema/backend.hpp"

namespace halcfg::detail {

/// The ordered features of one CPU. `cpu` and the applied changes must outlive the set.
class HALCFG_COLD_CLASS feature_set {
public:
  /// `defaults` are the features of `cpu` as LLVM lists them; `arch` corrects them to IREE's.
  feature_set(const architecture &arch, const value &cpu, const strings &defaults)
      : arch_(arch), cpu_(cpu) {
    features_.reserve(defaults.size() + 8);
    for (const std::string &name : defaults)
      if (!arch.is_retired(name))
        features_.push_back({name});
    for (const std::string &name : get_list(arch.gains, cpu.text))
      if (!find_feature(name))
        features_.push_back({name});
    if (!arch.at_load)
      return;
    // LLVM's list for a CPU may omit what its architecture version implies. IREE selects kernels,
    // and a module tests the CPU, by the listed features alone.
    for (const auto &test : arch.at_load->features)
      if (!find_feature(test.first) &&
          any_of(defaults, [&](const std::string &name) { return implies(name, test.first); }))
        features_.push_back({test.first});
  }

  /// Returns whether the CPU has the feature `name`, or LLVM knows it.
  bool is_known(std::string_view name) const {
    return find_feature(name) || arch_.supports_feature(name, cpu_.text);
  }

  /// Applies the signed features that the host reports. Implied features are not added, since the
  /// list is complete.
  void apply_host_features(const strings &signed_names) {
    for (const std::string &signed_name : signed_names) {
      const std::string name(feature_name(signed_name));
      const bool is_present = signed_name.starts_with('+');
      if (is_present ? !arch_.is_retired(name) : find_feature(name) != nullptr)
        store_feature({name, is_present ? state::enabled : state::removed});
    }
  }

  /// Enables `name` and the features that it implies. `cause` is the value that they are traced to.
  void enable_feature(const std::string &name, const value &cause) {
    if (!is_enabled(name)) {
      for (const std::string &dependency : get_list(arch_.needs, name)) {
        enable_in_order(get_implied_features(dependency), cause);
        enable_in_order({dependency}, cause);
      }
      enable_in_order(get_implied_features(name), cause);
    }
    store_feature({name, state::enabled, &cause});
  }

  /// Applies `changes` in order. A change that matches one of `levels`, such as a vector length,
  /// sets that level, and so also removes the CPU's higher levels.
  void apply_changes(const value &changes, const strings &levels) {
    for (const std::string &level : levels)
      remove_higher_levels(changes, level);
    for (const value &change : changes.items()) {
      const std::string name(feature_name(change.text));
      if (change.text.starts_with('-'))
        remove_feature(name, change);
      else
        enable_feature(name, change);
    }
  }

  std::int64_t get_vector_bytes() const {
    return arch_.compute_vector_bytes([&](std::string_view name) { return is_enabled(name); });
  }

  /// Returns the value of `cpu_features`.
  value to_value() const {
    const strings mandatory = arch_.always.get_texts();
    std::vector<const feature *> listed;
    for (const feature &entry : features_)
      if (!contains(mandatory, entry.name) &&
          (entry.status != state::dependency_removed || !implies_removed_feature(entry.name)))
        listed.push_back(&entry);
    if (arch_.sorts_features)
      insertion_sort(listed, [](const feature *a, const feature *b) { return a->name < b->name; });

    std::vector<value> items;
    items.reserve(listed.size() + mandatory.size());
    for (const feature *entry : listed) {
      const value &cause = entry->cause ? *entry->cause : cpu_;
      value &item = items.emplace_back(
          value::string((entry->status == state::enabled ? '+' : '-') + entry->name, cause.where));
      if (entry->cause && cause.text == item.text)
        item.unchecked = cause.unchecked;
      else
        item.derived_by = derivation::llvm;
    }
    for (const value &name : arch_.always.items())
      items.emplace_back(value::string('+' + name.text, name.where)).derived_by =
          derivation::backend_default;
    value list = value::list(std::move(items), cpu_.where);
    list.derived_by = derivation::llvm;
    return list;
  }

private:
  enum class state { enabled, removed, dependency_removed };

  struct feature {
    std::string name;
    state status = state::enabled;
    /// The change that determined `status`; null for a default feature of the CPU.
    const value *cause = nullptr;
  };

  const feature *find_feature(std::string_view name) const {
    return find_first(features_, [&](const feature &entry) { return entry.name == name; });
  }

  bool is_enabled(std::string_view name) const {
    const feature *entry = find_feature(name);
    return entry && entry->status == state::enabled;
  }

  void store_feature(feature updated) {
    if (const feature *entry = find_feature(updated.name))
      features_[static_cast<std::size_t>(entry - features_.data())] = std::move(updated);
    else
      features_.push_back(std::move(updated));
  }

  const strings &get_implied_features(std::string_view name) const {
    return get_list(arch_.database->features, name);
  }

  /// Returns whether `name` implies `other`, in LLVM's tables or in the architecture's `needs`.
  bool implies(std::string_view name, std::string_view other) const {
    const auto llvm_implies_other = [&](std::string_view source) {
      const strings &implied = get_implied_features(source);
      return std::binary_search(implied.begin(), implied.end(), other);
    };
    return llvm_implies_other(name) ||
           any_of(get_list(arch_.needs, name), [&](const std::string &dependency) {
             return dependency == other || llvm_implies_other(dependency);
           });
  }

  /// Returns whether `name` implies a feature that the list removes, and so needs no `-name` item.
  bool implies_removed_feature(std::string_view name) const {
    return any_of(features_, [&](const feature &entry) {
      return entry.status == state::removed && implies(name, entry.name);
    });
  }

  /// Enables each of `names` after the features that it implies, so that the order is the same when
  /// the output of `to_toml` is resolved again.
  void enable_in_order(const strings &names, const value &cause) {
    strings pending;
    for (const std::string &name : names)
      if (!is_enabled(name) && !arch_.is_retired(name))
        pending.push_back(name);
    insertion_sort(pending, [&](const std::string &a, const std::string &b) {
      const std::size_t a_count = get_implied_features(a).size();
      const std::size_t b_count = get_implied_features(b).size();
      return a_count != b_count ? a_count < b_count : a < b;
    });
    for (const std::string &name : pending)
      store_feature({name, state::enabled, &cause});
  }

  void remove_feature(const std::string &name, const value &cause) {
    for (feature &entry : features_)
      if (entry.status == state::enabled && implies(entry.name, name))
        entry = {entry.name, state::dependency_removed, &cause};
    store_feature({name, state::removed, &cause});
    // LLVM would keep using the parts of a feature such as RISC-V's `v`, and infer it from them.
    for (const std::string &part : get_list(arch_.parts, name))
      if (is_enabled(part))
        remove_feature(part, cause);
  }

  /// If `changes` enable features that match `level`, removes the matches that those do not imply.
  void remove_higher_levels(const value &changes, const std::string &level) {
    std::vector<const value *> requested;
    for (const value &change : changes.items())
      if (change.text.starts_with('+') && matches(level, feature_name(change.text)))
        requested.push_back(&change);
    for (std::size_t i = 0; !requested.empty() && i < features_.size(); ++i) {
      const std::string name = features_[i].name;
      const auto includes_feature = [&](const value *change) {
        return feature_name(change->text) == name || implies(feature_name(change->text), name);
      };
      if (matches(level, name) && !any_of(requested, includes_feature))
        remove_feature(name, *requested.back());
    }
  }

  const architecture &arch_;
  const value &cpu_;
  std::vector<feature> features_;
};

} // namespace halcfg::detail
