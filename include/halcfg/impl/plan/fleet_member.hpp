// One entry of the `devices` of a `[fleet.NAME]` table.
#pragma once

#include "halcfg/impl/resolve/program.hpp"

namespace halcfg {

struct fleet_member {
  /// The name or alias that the fleet lists.
  std::string name;
  program hardware;
  bool is_machine = false;
  /// The index of its module. `plan_fleet` sets this and the members below.
  std::size_t module = 0;
  /// The names of the variants that it loads from that module.
  strings variants = {};
  /// Describes each feature of `hardware` that those variants lack.
  strings dropped_features = {};
};

} // namespace halcfg
