// Plans the modules of a `[fleet.NAME]` table, and assigns each member of the fleet to one.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/plan/fleet_member.hpp"

namespace halcfg {

struct fleet {
  using member = fleet_member;

  struct module_plan {
    /// A valid file name that is unique in the fleet, ignoring case.
    std::string name;
    program compiled;
  };

  std::string name;
  std::string description;
  std::vector<member> members = {};
  std::vector<module_plan> modules = {};

  /// Returns the names of the members that run `modules[index]`.
  strings get_members(std::size_t index) const;
};

/// Returns the plan for the fleet `name`. Members share a module if they have the same runtime
/// device, options and configuration, and the runtime can select among them. Members that it cannot
/// distinguish share a variant for their baseline. A machine or a select has its own module.
result<fleet> plan_fleet(const catalogue &profiles, std::string_view name);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/plan/fleet.inl"
#endif
