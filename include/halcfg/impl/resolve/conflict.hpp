// Builds diagnostics that involve several source locations.
#pragma once

#include "halcfg/device.hpp"
#include "halcfg/diagnostic.hpp"

namespace halcfg::detail {

/// Returns the path from a device's table to `path`, which is relative to its `executable`.
inline std::string get_executable_path(std::string_view path) {
  return concat({"executable.", path});
}

/// Returns an error at the first of `notes` that is in the file of `owner`, since the user can edit
/// that file, or else at `notes[0]`. The others remain notes.
HALCFG_COLD diagnostic make_conflict_error(std::string message, std::string hint,
                                           std::vector<diagnostic::note> notes,
                                           const location &owner) {
  auto primary = notes.begin();
  while (primary != notes.end() && primary->where.file != owner.file)
    ++primary;
  if (primary == notes.end())
    primary = notes.begin();
  location where = primary->where;
  notes.erase(primary);
  return {std::move(where), std::move(message), std::move(hint), std::move(notes)};
}

/// Returns an error for two devices that cannot be used together. It is located at `owner`, the
/// table that combines them, or at the definition of `second` if `owner` is null.
HALCFG_COLD diagnostic make_device_pair_error(const location &owner, const device &first,
                                              const device &second, std::string message,
                                              std::string hint) {
  diagnostic error{owner ? owner : second.where, std::move(message), std::move(hint)};
  for (const device *operand : {&first, &second})
    if (owner || operand == &first)
      error.notes.push_back({operand->where, quote(operand->name) + " is defined here"});
  return error;
}

} // namespace halcfg::detail
