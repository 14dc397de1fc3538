// Hints that translate vendors' notations for hardware to profile syntax.
#pragma once

#include "halcfg/impl/support/text.hpp"

namespace halcfg::detail {

/// Returns the hint for an AMD target id, such as `gfx90a:sramecc+:xnack-`; `gfx*` is optional.
HALCFG_COLD std::string translate_amd_target_id(std::string_view id) {
  std::string extends_hint;
  strings features;
  for (const std::string_view part : split(id, ':')) {
    if (part.starts_with("gfx"))
      extends_hint = concat({"a profile with extends = ", quote(part), " and "});
    else // Moves the sign to the front.
      features.push_back(quote(part.back() + std::string(part, 0, part.size() - 1)));
  }
  return concat({"write ", extends_hint, "executable.gpu.features = [", join(features, ", "), "]"});
}

/// Returns the hint for a RISC-V ISA string, such as `rv64gcv_zvl256b`.
HALCFG_COLD std::string translate_riscv_isa(std::string_view isa) {
  strings features;
  for (std::string_view part : split(isa.substr(4), '_')) {
    // Single-letter extensions precede a multi-letter one, which starts with z, x or s.
    for (; !part.empty() && !std::string_view("zxs").contains(part[0]); part.remove_prefix(1)) {
      if (part[0] == 'g')
        features.emplace_back(R"("+m", "+a", "+f", "+d", "+zicsr", "+zifencei")");
      else if (part[0] != 'i' && part[0] != 'p' && !is_digit(part[0])) // "2p1" is a version
        features.push_back(quote(std::string{'+', part[0]}));
    }
    const bool has_version = part.size() > 3 && part[part.size() - 2] == 'p' &&
                             is_digit(part.back()) && is_digit(part[part.size() - 3]);
    if (!part.empty())
      features.push_back(quote(concat({"+", part.substr(0, part.size() - (has_version ? 3 : 0))})));
  }
  return concat({"write a profile with extends = \"generic-", isa.substr(0, 4),
                 "\" and executable.cpu_features = [", join(features, ", "), "]"});
}

/// Returns a hint with the profile syntax for `name`; empty if `name` is in no vendor's notation.
HALCFG_COLD std::string translate_vendor_notation(std::string_view name) {
  const std::string lower = to_lower(name);
  constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
      {"arm64", R"(write "aarch64")"},
      {"fp16", R"(on AArch64, LLVM calls it "+fullfp16")"},
      {"host", R"(for this machine's features, write cpu = "host")"},
      {"local-sync", R"(that is a driver; choose a CPU, such as "host")"},
      {"local-task", R"(that is a driver; choose a CPU, such as "host")"},
      {"native", R"(write "host")"},
  };
  for (const auto &[synonym, hint] : synonyms)
    if (lower == synonym)
      return std::string(hint);
  if (matches_any({"gfx*:*+", "gfx*:*-", "sramecc*:xnack*", "xnack*:sramecc*"}, lower))
    return translate_amd_target_id(lower);
  if (matches("*|*", lower))
    return "write a list, with an item for each name";
  if (matches_any({"armv*+*", "cortex-*+*", "neoverse-*+*"}, lower))
    return R"(name a core alone, and give its extensions as cpu_features = ["+NAME", "-NAME"])";
  if (matches_any({"rv32i*", "rv32e*", "rv32g*", "rv64i*", "rv64g*"}, lower))
    return translate_riscv_isa(lower);
  return "";
}

} // namespace halcfg::detail
