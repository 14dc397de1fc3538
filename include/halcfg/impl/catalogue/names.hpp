// Reports a name that is unknown or of the wrong kind. Aliases, runtime device ids and backends
// are three namespaces, which are easy to confuse.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/schema/suggest.hpp"

namespace halcfg {

enum class name_kind { alias, id, backend };

namespace detail {

HALCFG_COLD strings find_backends_for_id(const catalogue &profiles, std::string_view id,
                                         std::size_t layer) {
  strings names;
  for (const backend *candidate : profiles.backends(layer))
    if (contains(candidate->devices, id))
      names.push_back(candidate->name);
  return names;
}

/// Returns a hint that gives the actual kind of `name`, or else suggests a similar name.
HALCFG_COLD std::string explain_unknown_name(const catalogue &profiles, std::string_view name,
                                             name_kind expected_kind, std::size_t layer) {
  const std::string quoted = quote(name);
  const strings ids = profiles.device_ids(layer);
  if (const backend *named_backend = profiles.find_backend(name, layer);
      named_backend && expected_kind != name_kind::backend)
    return concat({quoted, " is a backend (executable.backend); it runs on id = ",
                   quote_choices(named_backend->devices)});
  if (contains(ids, name) && expected_kind != name_kind::id)
    return concat({quoted, " is a runtime device (id); it takes executable.backend = ",
                   quote_choices(find_backends_for_id(profiles, name, layer))});
  if (profiles.find(definition::kind::device, name, layer) && expected_kind != name_kind::alias)
    return concat({quoted, " is a profile; to build on it, write extends = ", quoted});

  if (expected_kind == name_kind::id)
    return suggest(name, ids);
  strings candidates;
  if (expected_kind == name_kind::backend) {
    for (const backend *candidate : profiles.backends(layer))
      candidates.push_back(candidate->name);
    return suggest(name, candidates);
  }
  if (const definition *later = profiles.find(definition::kind::device, name))
    return concat({"it is defined in a later layer, at ", to_string(later->where()),
                   ", and a table sees only its own layer and earlier ones"});
  candidates = profiles.names(definition::kind::device, layer);
  for (const definition::kind group : {definition::kind::machine, definition::kind::fleet})
    for (std::string &group_name : profiles.names(group, layer))
      candidates.push_back(std::move(group_name));
  return suggest(name, candidates);
}

} // namespace detail

/// Reports that `name` is not a known name of `expected_kind`, with a hint.
///
///     report_unknown_name(profiles, table["id"], name_kind::id, catalogue::last_layer, errors);
HALCFG_COLD void report_unknown_name(const catalogue &profiles, const value &name,
                                     name_kind expected_kind, std::size_t layer,
                                     diagnostics &errors) {
  using namespace detail;
  constexpr std::string_view nouns[] = {"device", "runtime device id", "backend"};
  errors.add(
      {name.where,
       concat({"unknown ", nouns[static_cast<std::size_t>(expected_kind)], " ", quote(name.text)}),
       errors.should_suggest(profiles.definitions().size())
           ? explain_unknown_name(profiles, name.text, expected_kind, layer)
           : ""});
}

} // namespace halcfg
