// Rewrites a device that is resolved for the newest IREE release into one for an older release.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/catalogue/choose_release.hpp"
#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/conflict.hpp"
#include "halcfg/impl/schema/equivalence.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg::detail {

/// Each step queries the release only after it finds that a change would affect the device. So a
/// device that is the same in every release never starts the compiler.
class HALCFG_COLD_CLASS release_adapter {
public:
  release_adapter(const catalogue &profiles, device &adapted, diagnostics &errors)
      : profiles_(profiles), device_(adapted), errors_(errors) {}

  void adapt_device() {
    if (device_.is_leaf())
      adapt_leaf();
    else if (device_.type == device::kind::bundle && !device_.get_id().empty())
      check_bundle_queries();
  }

private:
  /// The effect of one `release_change` on the value of its key.
  struct rewrite {
    value replacement;
    /// The items that the release lacks, and that cannot be dropped silently.
    std::vector<value> unsupported = {};
  };

  void adapt_leaf() {
    const release_history &history = profiles_.get_release_history(device_.backend->name);
    value executable = device_.get_executable_table();
    for (const release_change &change : history.differs)
      if (may_apply(change, executable))
        commit_rewrite(change, rewrite_difference(change, executable.at(change.key)), executable);
    for (const release_change &change : history.lacks)
      if (may_apply(change, executable))
        commit_rewrite(change, remove_unsupported(change, executable.at(change.key)), executable);
    device_.table.set("executable", std::move(executable));
    for (const release_change &change : history.untested)
      remove_unavailable_tests(change);
  }

  /// A bundle selects among GPUs of one backend by queries that an older runtime may not have.
  void check_bundle_queries() {
    strings backend_names;
    for (const device *leaf : get_leaf_devices({&device_})) {
      const std::string &name = leaf->backend->name;
      if (!contains(backend_names, name)) {
        backend_names.push_back(name);
        continue;
      }
      for (const release_change &change : profiles_.get_release_history(name).untested)
        if (!change.items && covers_release(change))
          return report_unsupported(get_user_location(),
                                    "choosing among the GPUs of " + quote(device_.name), change);
    }
  }

  /// Returns whether `change` is for the catalogue's release. This may start the compiler.
  bool covers_release(const release_change &change) {
    errors_.add(profiles_.release().errors);
    return profiles_.release().errors.empty() && change.covers(profiles_.release().release);
  }

  /// Gives the device a backend without the CPU feature tests in `change`, which the release's
  /// runtime always answers with false. A variant of a bundle then loses those features.
  void remove_unavailable_tests(const release_change &change) {
    const strings unavailable = change.items.get_texts();
    const auto is_unavailable = [&](const value &feature) {
      return contains(unavailable, feature_name(feature.text));
    };
    if (get_architecture_name(device_) != change.key ||
        !any_of(device_.get_executable().get_cpu().features.items(), is_unavailable) ||
        !covers_release(change))
      return;
    auto adapted = std::make_shared<backend>(*device_.backend);
    remove_feature_queries(*adapted, change);
    device_.backend = std::move(adapted);
  }

  /// Returns whether `executable` matches `change.when`, and the release may be in its range.
  bool may_apply(const release_change &change, const value &executable) const {
    if (profiles_.is_release_known() && profiles_.release().errors.empty() &&
        !change.covers(profiles_.release().release))
      return false;
    return all_of(change.when.entries(), [&](const value &patterns) {
      return matches_any(patterns.get_texts(), executable.at(patterns.key).text);
    });
  }

  /// Stores `edit` in `executable`, if it has an effect and `change` covers the release.
  void commit_rewrite(const release_change &change, rewrite edit, value &executable) {
    const value &original = executable.at(change.key);
    if ((edit.replacement == original && edit.unsupported.empty()) || !covers_release(change))
      return;
    const std::string path = get_executable_path(change.key);
    for (const value &item : edit.unsupported) {
      if (is_user_defined(item))
        report_unsupported(item.where, change.items ? concat({path, " ", to_string(item)}) : path,
                           change);
      else
        report_unsupported(get_user_location(),
                           concat({"the ", item.text, " of ", quote(device_.name)}), change);
    }
    edit.replacement.derived_by = derivation::release;
    device_.release_changes.push_back(path + ": " + describe_change(original, edit.replacement));
    // A key such as `iree.encoding.resolver` contains dots, but is not a path through tables.
    if (executable[change.key.substr(0, change.key.find('.'))].is(value::kind::table))
      set_at(executable, change.key, std::move(edit.replacement));
    else
      executable.set(change.key, std::move(edit.replacement));
  }

  /// Returns the device's location, or null for a shipped profile, which the user only named.
  location get_user_location() const {
    return profiles_.is_shipped(device_.where) ? location() : device_.where;
  }

  void report_unsupported(location where, const std::string &subject,
                          const release_change &change) {
    errors_.add(diagnose_unsupported_release(std::move(where), subject, change.get_next_release(),
                                             profiles_.release()));
  }

  /// Returns whether a user wrote any part of `item`. Shipped and derived values may be dropped.
  bool is_user_defined(const value &item) const {
    if (item.is(value::kind::list) || item.is(value::kind::table))
      return any_of(item.is(value::kind::list) ? item.items() : item.entries(),
                    [&](const value &child) { return is_user_defined(child); });
    return item && !item.derived_by && !profiles_.is_shipped(item.where);
  }

  /// Applies `change`, which is an entry of `differs`, to `original`.
  rewrite rewrite_difference(const release_change &change, const value &original) const {
    if (!change.adds && !change.drops)
      return {is_user_defined(original) ? original : change.instead};
    if (!original.is(value::kind::list))
      return {original};
    std::vector<value> items;
    for (const value &item : original.items())
      if (is_user_defined(item) || !contains(change.drops.get_texts(), item.text))
        items.push_back(item);
    for (value added : change.adds.items()) {
      added.unchecked = true;
      // An added item goes first, so that the profile's removals take precedence.
      if (!any_of(items, [&](const value &item) {
            return feature_name(item.text) == feature_name(added.text);
          }))
        items.insert(items.begin(), std::move(added));
    }
    return {original.with_children(std::move(items))};
  }

  /// Applies `change`, which is an entry of `lacks`, to `original`.
  rewrite remove_unsupported(const release_change &change, const value &original) const {
    const strings patterns = change.items.get_texts();
    const auto is_unsupported = [&](const value &item) {
      return !change.items || matches_any(patterns, feature_name(item.text));
    };
    std::vector<value> supported, unsupported;
    if (original.is(value::kind::list)) {
      for (const value &item : original.items()) {
        if (!is_unsupported(item))
          supported.push_back(item);
        else if (is_user_defined(item))
          unsupported.push_back(item);
      }
      return {change.items ? original.with_children(std::move(supported)) : value(), unsupported};
    }
    if (!original || !is_unsupported(original))
      return {original};
    // A name such as an architecture identifies the hardware, so even a shipped one is required.
    if (!change.instead &&
        (is_user_defined(original) || (change.items && original.is(value::kind::string))))
      unsupported.push_back(original);
    return {change.instead, unsupported};
  }

  static std::string describe_change(const value &before, const value &after) {
    if (!after || !before.is(value::kind::list))
      return after ? "is " + to_string(after) : "is left out";
    const strings removed = subtract_set(format_items(before), format_items(after));
    const strings added = subtract_set(format_items(after), format_items(before));
    strings parts;
    if (!removed.empty())
      parts.push_back("loses " + join(removed, ", "));
    if (!added.empty())
      parts.push_back("gains " + join(added, ", "));
    return join(parts, "; ");
  }

  const catalogue &profiles_;
  device &device_;
  diagnostics &errors_;
};

} // namespace halcfg::detail
