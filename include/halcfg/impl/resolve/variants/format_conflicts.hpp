// Finds executables that IREE's runtime cannot distinguish.
//
// IREE creates one variant for each distinct executable in a module, and loads the first whose
// format the device supports. It never checks CPU features or GPU architectures.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/resolve/program.hpp"

namespace halcfg {

/// Two different executables, of which stock IREE would always load the same one.
struct format_conflict {
  enum class kind {
    /// Both belong to one target.
    bundle,
    /// They are alternatives for one device.
    select,
    /// They belong to two devices of one program.
    devices,
  };

  kind type;
  const device *first;
  const device *second;
  /// The location of the bundle or select that contains both, if a file defines it.
  location where;
};

/// Returns whether IREE treats the leaves `a` and `b` as one executable.
///
///     is_same_code(a100, with_ordinal(a100, 1))
bool is_same_code(const device &a, const device &b);

/// Returns a conflict for each executable of `devices` that has the format of a different, earlier
/// one. The result points into `devices`.
///
///     find_format_conflicts({&znver3, &haswell}).size() == 1
std::vector<format_conflict> find_format_conflicts(const std::vector<const device *> &devices);

/// Returns a conflict for each executable that a device would load although it was compiled for
/// another device: one runtime loads several formats, and IREE takes the first that works. The
/// device then runs that code with the workgroup counts computed for its own executable.
///
///     find_cross_device_conflicts({&znver3, &vmvx})[0].second == &vmvx
std::vector<format_conflict>
find_cross_device_conflicts(const std::vector<const device *> &devices);

diagnostic to_diagnostic(const format_conflict &conflict);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/resolve/variants/format_conflicts.inl"
#endif
