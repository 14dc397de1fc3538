// Upper bounds on the size of profiles. Each is far above real use. Input that exceeds one is
// rejected before it can exhaust the stack or the memory.
#pragma once

#include <cstddef>

namespace halcfg::limits {

inline constexpr std::size_t max_file_bytes = std::size_t{32} << 20;

/// The number of `=`, `.`, `,`, `[` and `{` in one file. Each key, table and list item needs one,
/// so this bounds the tree that toml++ builds before any other limit can be checked.
inline constexpr std::size_t max_values_per_file = 2'000'000;

/// The depth of nested tables and lists.
inline constexpr std::size_t max_nesting_depth = 32;

/// toml++ recurses once per part of a dotted key, and a key cannot span lines.
inline constexpr std::size_t max_dots_per_line = 500;

/// The number of tables in one catalogue.
inline constexpr std::size_t max_definition_count = 200'000;

/// The length of one chain of `extends`, `select` and `bundle`.
inline constexpr std::size_t max_inheritance_depth = 256;

/// The number of names in one `extends`, `bundle`, `select` or fleet.
inline constexpr std::size_t max_reference_count = 256;

/// The number of items in one list of features or flags.
inline constexpr std::size_t max_feature_count = 1024;

/// The number of errors that one run reports.
inline constexpr std::size_t max_error_count = 1000;

/// The number of executables that one `select` or `bundle` expands to.
inline constexpr std::size_t max_executable_count = 256;

/// The number of devices in one machine, with each `count` expanded.
inline constexpr std::size_t max_machine_device_count = 4096;

/// The number of links in one machine, with each group of devices expanded.
inline constexpr std::size_t max_machine_link_count = 65'536;

} // namespace halcfg::limits
