// Parses LLVM target triples, such as `aarch64-unknown-linux-gnu`.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/schema/backend.hpp"

namespace halcfg {

namespace detail {

/// Converts a `thumb...` triple to the `arm...` triple, which it equals with `+thumb-mode`.
inline std::string convert_thumb_to_arm(std::string_view triple) {
  return triple.starts_with("thumb") ? concat({"arm", triple.substr(5)}) : std::string(triple);
}

/// Returns the first component of `triple`, such as `armv7em`.
inline std::string get_triple_prefix(std::string_view triple) {
  return convert_thumb_to_arm(triple.substr(0, triple.find('-')));
}

/// Returns the first component of `triple`, or `arch.name` if that component is only a synonym for
/// it. `arm64` and `aarch64` are one subarchitecture; `armv7a` and `armv7em` are two.
inline std::string get_subarchitecture(const architecture &arch, std::string_view triple) {
  const std::string prefix = get_triple_prefix(triple);
  return contains(arch.spellings, prefix) ? arch.name : prefix;
}

/// Only the first component of a triple has a fixed index: `x86_64-linux-gnu` has no vendor. The
/// others are recognized by their prefixes, since a version may follow.
class HALCFG_COLD_CLASS parsed_triple {
public:
  parsed_triple(const architecture &arch, std::string_view text)
      : database_(*arch.database), components_(split(text, '-')) {}

  /// Returns the operating system component if LLVM does not know it; otherwise it is empty.
  std::string_view get_unknown_system() const {
    if (components_.size() < 3 || !find_component("system").empty())
      return {};
    const std::string_view system = components_[2];
    const bool is_known = contains({"none", "unknown"}, system) ||
                          contains(get_list(database_.parts, "suffix"), system) ||
                          !find_longest_prefix(system, "environment").empty();
    return is_known ? std::string_view() : system;
  }

  /// Returns the last layout that applies to this triple and `abi`.
  const cpu_database::layout &get_layout(std::string_view abi) const {
    const std::pair<std::string_view, std::string_view> properties[] = {
        {"spelling", components_[0]},
        {"system", find_component("system")},
        {"environment", find_component("environment")},
        {"suffix", components_.back()},
        {"abi", abi}};
    const auto is_satisfied = [&](const auto &requirement) {
      return any_of(properties, [&](const auto &property) {
        return property.first == requirement.first && contains(requirement.second, property.second);
      });
    };
    const cpu_database::layout *layout = &database_.layouts.back();
    while (!all_of(layout->when, is_satisfied))
      --layout;
    return *layout;
  }

private:
  /// Returns the longest name in `category` that `component` starts with; empty if there is none.
  std::string_view find_longest_prefix(std::string_view component,
                                       std::string_view category) const {
    std::string_view longest;
    for (const std::string &name : get_list(database_.parts, category))
      if (name.size() > longest.size() && component.starts_with(name))
        longest = name;
    return longest;
  }

  std::string_view find_component(std::string_view category) const {
    for (std::size_t i = 1; i < components_.size(); ++i)
      if (const auto name = find_longest_prefix(components_[i], category); !name.empty())
        return name;
    return {};
  }

  const cpu_database &database_;
  std::vector<std::string_view> components_;
};

} // namespace detail

/// Returns the architecture of `cpu_backend` that `triple` is for, or null.
///
///     find_architecture(*znver3.backend, "arm64-apple-macosx")->name == "aarch64"
inline const architecture *find_architecture(const backend &cpu_backend, std::string_view triple) {
  const std::string prefix = detail::get_triple_prefix(triple);
  return detail::find_first(cpu_backend.architectures, [&](const architecture &arch) {
    return text::contains(arch.triple_prefixes, prefix);
  });
}

} // namespace halcfg
