// A compiler backend, as a `[backend.NAME]` table declares it. docs/backends.md gives the syntax.
#pragma once

#include "halcfg/impl/schema/architecture.hpp"
#include "halcfg/impl/schema/field_schema.hpp"
#include "halcfg/impl/schema/load_queries.hpp"

namespace halcfg {

/// A test of the value at `path` within `executable`, or of the device's `id` or `options`.
struct condition {
  std::string path;
  /// Either patterns, one of which must match an item of the value, or a table of bounds.
  value constraint;
};

constexpr bool is_outside_executable(std::string_view path) {
  return path == "id" || path.starts_with("options.");
}

/// If all conditions in `when` hold, `defaults` fill the unset values, `overrides` replace the set
/// values, all conditions in `require` must hold, and none in `forbid` may hold.
struct rule {
  std::vector<condition> when;
  value defaults;
  value overrides;
  std::vector<condition> require;
  std::vector<condition> forbid;
  std::string hint;
};

/// A backend's `detect` table, which interprets the output of vendors' tools.
struct detection_tables {
  /// Maps a profile name to glob patterns of product names.
  value products = {};
  /// Maps a feature to the first driver version that supports it.
  value drivers = {};
};

struct backend {
  std::string name;
  /// The ids of the runtime devices that can load its executables.
  strings devices;
  /// The profile that the backend's name selects by default; may be empty.
  std::string default_device;
  /// The schema of a device's `executable` table.
  field_schema executable = {};
  std::vector<rule> rules = {};
  /// The CPU architectures; empty unless the backend compiles for CPUs through LLVM.
  std::vector<architecture> architectures;
  /// The load-time queries of a GPU backend. Those for CPUs are in `architectures`.
  load_queries at_load = {};
  /// The option that selects the target platform, and its default value. Both may be empty.
  std::string platform_option = {}, default_platform = {};
  /// Maps an `iree-compile` flag, without `--iree-`, to the key of `executable` that replaces it.
  value replaces = {};
  /// True if the code runs on every device in `devices`, regardless of the hardware.
  bool is_portable = false;

  detection_tables detection = {};
  /// The flags of the backend's plugin, which `options` may contain in addition to IREE's.
  field_schema options = {};
};

} // namespace halcfg
