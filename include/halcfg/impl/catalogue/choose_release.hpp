// Reads the `releases` tables, and selects the release of IREE that a catalogue targets.
#pragma once

#include "halcfg/impl/catalogue/services.hpp"
#include "halcfg/impl/schema/backend.hpp"

namespace halcfg::detail {

HALCFG_COLD std::vector<release_change> read_release_changes(const value &list) {
  std::vector<release_change> changes;
  for (const value &table : list.items())
    changes.push_back({read_release_bound(table["from"]), read_release_bound(table["until"]),
                       table["key"].text, table["when"], table["items"], table["instead"],
                       table["adds"], table["drops"]});
  return changes;
}

HALCFG_COLD release_history read_release_history(const value &table) {
  return {table["known"].get_texts(),
          read_release_changes(table["differs"]),
          read_release_changes(table["lacks"]),
          read_release_changes(table["untested"]),
          table["versions"],
          table["spellings"],
          table["replaced"]};
}

/// Parses the string `version` as a selection that is made for `reason`.
HALCFG_COLD release_choice parse_release_choice(const value &version, std::string reason) {
  release_choice choice{{}, std::move(reason), version.where};
  if (const auto parsed = iree_release::parse(version.text); parsed && parsed->major_number > 0)
    choice.release = *parsed;
  else
    choice.errors.add({version.where, quote(version.text) + " is not a release of IREE",
                       R"(write one such as "3.11")"});
  return choice;
}

/// Returns `choice`, or the newest of `known_releases` if it has no release. A release before the
/// oldest known one is an error.
HALCFG_COLD release_choice validate_release_choice(release_choice choice,
                                                   const strings &known_releases) {
  if (known_releases.empty() || !choice.errors.empty())
    return choice;
  if (choice.release == iree_release())
    return parse_release_choice(value::string(known_releases.back()),
                                "the newest that halcfg knows");
  if (choice.release < iree_release::parse(known_releases.front()))
    choice.errors.add({choice.where, concat({"halcfg needs IREE ", known_releases.front(),
                                             " or later, but this is for ",
                                             to_string(choice.release), ", ", choice.reason})});
  return choice;
}

/// Removes from `target_backend` the queries for the CPU features that `change` lists.
HALCFG_COLD void remove_feature_queries(backend &target_backend, const release_change &change) {
  const strings features = change.items.get_texts();
  for (architecture &arch : target_backend.architectures)
    if (arch.at_load && arch.name == change.key)
      std::erase_if(arch.at_load->features,
                    [&](const auto &query) { return contains(features, query.first); });
}

/// Removes from `target_backend` each load-time query that the runtime of `release` lacks.
HALCFG_COLD void remove_unsupported_queries(backend &target_backend, const release_history &history,
                                            iree_release release) {
  load_queries &gpu = target_backend.at_load;
  for (const release_change &change : history.untested) {
    if (!change.covers(release))
      continue;
    remove_feature_queries(target_backend, change);
    const auto is_unsupported = [&](const auto &query) { return query.category == change.key; };
    if (gpu.subgroup_size && is_unsupported(*gpu.subgroup_size))
      gpu.subgroup_size.reset();
    if (gpu.version && is_unsupported(gpu.version->major_number))
      gpu.version.reset();
    if (std::any_of(gpu.limits.begin(), gpu.limits.end(), is_unsupported))
      gpu.limits.clear();
  }
}

} // namespace halcfg::detail
