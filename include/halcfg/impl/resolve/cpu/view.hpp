// Typed access to the `executable` of a CPU.
#pragma once

#include "halcfg/value.hpp"

namespace halcfg {

namespace cpu_key {
inline constexpr std::string_view name = "cpu";
inline constexpr std::string_view features = "cpu_features";
inline constexpr std::string_view static_object = "static_library_output";
inline constexpr std::string_view triple = "target_triple";
inline constexpr std::string_view vector_bytes = "native_vector_size";
} // namespace cpu_key

/// The name of a fleet's module for IREE's `local` device.
inline constexpr char cpu_module_name[] = "cpu";

/// Points into `executable`. For a GPU, each value is absent.
struct cpu_view {
  const value &executable;
  const value &name = executable[cpu_key::name];
  const value &features = executable[cpu_key::features];
  const value &triple = executable[cpu_key::triple];
  const value &static_object = executable[cpu_key::static_object];
};

} // namespace halcfg
