// One runtime device whose code serves several members of a fleet.
#pragma once

#include "halcfg/baseline.hpp"
#include "halcfg/impl/compatibility/compatibility_checker.hpp"
#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg::detail {

class shared_device {
public:
  /// Takes the settings of `first`, but none of its executables.
  shared_device(const catalogue &profiles, const device &first)
      : profiles_(&profiles), table_(first.table) {
    table_.set("executable", {});
  }

  /// Adds each executable of `root`, which is not a select. Returns false, and changes nothing, if
  /// the runtime could then not select the correct code for every device.
  bool try_add_device(const device &root) {
    for (const char *section : {"id", "config", "options"})
      if (!are_equivalent(table_[section], root.table[section],
                          {.type = field_schema::kind::table}))
        return false;
    shared_device extended = *this;
    for (const device *leaf : get_leaf_devices({&root}))
      if (!extended.insert_variant({*leaf}, *leaf))
        return false;
    for (const value &setting : table_["run"].entries())
      if (setting != root.table["run"][setting.key])
        set_at(extended.table_, "run." + setting.key, value());
    *this = std::move(extended);
    return true;
  }

  /// Returns a bundle of the variants. A single variant is returned as a leaf, which needs no load
  /// conditions and so drops no features.
  device to_device() const {
    std::vector<const device *> leaves;
    leaves.reserve(variants_.size());
    for (const auto &entry : variants_)
      leaves.push_back(&entry->common);
    return combine_leaves(leaves);
  }

  /// Returns the name of the variant that serves `leaf`, which must have been added.
  const std::string &get_variant_name(const device &leaf) const {
    const auto is_same_leaf = [&](const device &source) {
      return source.name == leaf.name && source.get_executable() == leaf.get_executable();
    };
    const auto serves_leaf = [&](auto &entry) { return any_of(entry->sources, is_same_leaf); };
    return (*find_first(variants_, serves_leaf))->common.name;
  }

private:
  /// The `rank` of a leaf's variant; std::nullopt if a bundle cannot contain the leaf.
  using load_rank = std::optional<std::vector<std::int64_t>>;

  struct variant {
    /// Leaves that the runtime cannot distinguish.
    std::vector<device> sources;
    /// The leaf whose code they all run.
    device common;
    /// The runtime selects `common` by its `format` and `rank`.
    std::string format;
    load_rank rank;
  };

  device combine_leaves(const std::vector<const device *> &leaves) const {
    device::member_list members;
    for (const device *leaf : leaves) {
      device member = *leaf;
      for (const char *section : {"config", "options", "run"})
        member.table.set(section, table_[section]);
      if (leaves.size() == 1)
        return member;
      members.push_back(std::make_shared<device>(std::move(member)));
    }
    return make_composite_device(device::kind::bundle, table_["id"].text, std::move(members),
                                 table_);
  }

  static std::string make_baseline_name(const std::vector<device> &sources) {
    const std::size_t other_count = sources.size() - 1;
    return sources[0].name + '+' +
           (other_count == 1 ? sources[1].name : std::to_string(other_count) + "-more");
  }

  /// Adds the variant `common` for `sources`, or merges it with the variant that has the same load
  /// conditions. Variants of one format never conflict, so a comparison with one is enough.
  bool insert_variant(std::vector<device> sources, const device &common) {
    const std::string &format = common.get_executable().get_format();
    const result<fat_variant> bundled = get_bundle_variant(common);
    const load_rank rank = bundled ? load_rank(bundled->rank) : std::nullopt;
    const auto same_format = std::find_if(variants_.begin(), variants_.end(),
                                          [&](auto &entry) { return entry->format == format; });
    const auto same_conditions = std::find_if(same_format, variants_.end(), [&](auto &entry) {
      return entry->format == format && entry->rank == rank;
    });
    if (same_conditions != variants_.end()) {
      const variant &existing = **same_conditions;
      sources.insert(sources.begin(), existing.sources.begin(), existing.sources.end());
      if (is_same_code(existing.common, common)) {
        *same_conditions =
            std::make_shared<variant>(std::move(sources), existing.common, format, rank);
        return true;
      }
    }
    // No load condition detects another ABI or operating system.
    if (same_format != variants_.end() &&
        (!compatibility_checker((*same_format)->common, common).get_conflicts().empty() ||
         !compatibility_checker(common, (*same_format)->common).get_conflicts().empty()))
      return false;
    if (same_conditions != variants_.end()) {
      variants_.erase(same_conditions);
      // The baseline may have fewer conditions than its sources, and so match yet another variant.
      const result<device> merged = baseline(*profiles_, sources, make_baseline_name(sources));
      return merged && insert_variant(std::move(sources), *merged);
    }
    if (!variants_.empty()) {
      const variant &other = same_format != variants_.end() ? **same_format : *variants_.front();
      if (!check_variant_selection(combine_leaves({&other.common, &common})).empty())
        return false;
    }
    variants_.push_back(std::make_shared<variant>(std::move(sources), common, format, rank));
    return true;
  }

  const catalogue *profiles_;
  /// The `id`, `config`, `options` and `run` that all the members have.
  value table_;
  /// The elements are shared, so that the copy in `try_add_device` is cheap.
  std::vector<std::shared_ptr<const variant>> variants_;
};

} // namespace halcfg::detail
