// The GPU properties that a module can query when it loads: a backend's `at_load` table.
// format.hpp describes each field.
#pragma once

#include "halcfg/value.hpp"

#include <map>

namespace halcfg {

struct load_queries {
  /// The arguments of a `hal.device.query`.
  struct query {
    std::string category;
    std::string key;
  };

  /// The version queries for GPUs whose `arch` is a version, such as `sm_90`.
  struct versions {
    query major_number, minor_number;
    std::string prefix;
    std::string family;
  };

  /// The queries that test one key of `gpu.wgp`.
  struct limit {
    std::string name;
    /// The value that every device supports.
    value guaranteed;
    std::string category;
    /// For a list of flags: maps each flag to the key of its query.
    value items;
    /// For numbers: the key of the query for each.
    strings keys;
  };

  std::optional<versions> version;
  /// Maps a version to the size of its workgroup memory in bytes.
  std::map<std::int64_t, value> workgroup_memory;
  std::optional<query> subgroup_size;
  std::vector<limit> limits;
  strings single_formats;
  std::string hint;
};

} // namespace halcfg
