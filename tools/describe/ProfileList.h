#ifndef HALCFG_TOOLS_DESCRIBE_PROFILELIST_H
#define HALCFG_TOOLS_DESCRIBE_PROFILELIST_H

#include "halcfg/impl/catalogue/catalogue.hpp"

#include <string>
#include <vector>

namespace mlir::halcfg {

namespace model = ::halcfg;

/// One row of `halcfg list`.
struct ProfileListEntry {
  const model::definition *definition;
  /// A runtime device id, or `bundle`, `select`, `machine` or `fleet`.
  std::string kind;
  /// The aliases that no later layer has redefined.
  std::vector<std::string> aliases;
  std::string description;
  /// Whether the filter is a whole word of the name, an alias or the `description` key.
  bool isWordMatch = false;
};

/// Returns the devices, machines and fleets that contain `filter` in any field. Whole-word matches
/// come first; then the entries are sorted by kind, vendor and name.
std::vector<ProfileListEntry> listProfiles(const model::catalogue &profiles,
                                           const std::string &filter);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_DESCRIBE_PROFILELIST_H
