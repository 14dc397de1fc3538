// The policy for untrusted profiles: a profile cannot make IREE run a program or write outside the
// working directory. These rules are code, so that no layer can override them. The other rules are
// in configs/options/, which is read from the first layer only, and in spec_allow_list.hpp.
#pragma once

#include "halcfg/impl/support/text.hpp"

namespace halcfg::detail {

/// Returns true if `--iree-NAME` has the prefix of an IREE flag, so that no backend may declare it.
/// That also covers the flags of releases that are newer than halcfg.
inline bool is_reserved_flag(std::string_view name) {
  constexpr std::string_view reserved_prefixes =
      "codegen config consteval cuda dispatch execution experimental flow global gpu hal hip input "
      "linalgext link list llvmcpu llvmgpu load metal native opt parameter plugin preprocessing "
      "print rocdl rocm scheduling spirv stream tflite torch util vm vmvx vulkan webgpu";
  return matches_word_list(reserved_prefixes, name.substr(0, name.find('-')));
}

/// Returns true if no flag could interpret `text` as a path outside the working directory.
inline bool is_path_free_value(std::string_view text) {
  return is_word(text, "+-.,:=@") && !matches("*..*", text);
}

inline bool stays_in_working_directory(std::string_view path) {
  return !matches_any({"/*", "\\*", "*:*", "*..*"}, path);
}

} // namespace halcfg::detail
