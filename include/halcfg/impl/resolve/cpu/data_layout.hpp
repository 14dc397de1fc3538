// Validates LLVM data layout strings. IREE aborts on one that LLVM cannot parse, and miscompiles
// with one that contradicts the architecture.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/support/text.hpp"

#include <bit>

namespace halcfg::detail {

/// Returns whether `bits` is a power of two of at least a byte that fits LLVM's 16-bit field.
HALCFG_COLD bool is_valid_alignment(std::int64_t bits) {
  return bits >= 8 && bits < (1 << 16) && std::has_single_bit(static_cast<std::uint64_t>(bits));
}

/// Parses numbers that are separated by colons. Returns an empty vector if one is missing or
/// exceeds 24 bits.
HALCFG_COLD std::vector<std::int64_t> parse_layout_numbers(std::string_view text) {
  std::vector<std::int64_t> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(':', start), text.size());
    const std::optional<std::int64_t> number = parse_natural(text.substr(start, end - start));
    if (!number || *number >= (1 << 24))
      return {};
    numbers.push_back(*number);
    start = end + 1;
  }
  return numbers;
}

/// Returns whether `component`, such as `i64:64`, is valid for IREE's little-endian kernels.
HALCFG_COLD bool is_valid_layout_component(std::string_view component) {
  if (component == "e" || component.starts_with("m:"))
    return contains({"e", "m:a", "m:e", "m:l", "m:m", "m:o", "m:w", "m:x"}, component);
  const std::string_view name = component.substr(0, component.find_first_of(":0123456789"));
  const std::string_view fields = component.substr(name.size());
  // `a`, `ni` and `p` may omit their first number, which is then 0.
  const bool omits_first = fields.starts_with(':') && contains({"a", "ni", "p"}, name);
  const std::vector<std::int64_t> numbers =
      parse_layout_numbers(concat({omits_first ? "0" : "", fields}));
  const std::size_t count = numbers.size();
  // The ABI alignment is at `index`, and an optional preferred alignment follows it.
  const auto has_alignments = [&](std::size_t index, bool allows_zero = false) {
    return count > index &&
           (is_valid_alignment(numbers[index]) || (allows_zero && numbers[index] == 0)) &&
           (count == index + 1 ||
            (is_valid_alignment(numbers[index + 1]) && numbers[index + 1] >= numbers[index]));
  };
  // An ABI alignment above a scalar's size pads it, which changes the stride of its buffers.
  const auto is_unpadded = [&](std::size_t index) {
    return numbers[index] > 0 && numbers[index + 1] < std::max<std::int64_t>(2 * numbers[index], 9);
  };

  if (name == "i" || name == "f")
    return count <= 3 && has_alignments(1) && is_unpadded(0);
  if (name == "v")
    return count <= 3 && has_alignments(1) && numbers[0] > 0;
  if (name == "a")
    return count <= 3 && has_alignments(1, /*allows_zero=*/true) && numbers[0] == 0;
  if (name == "p")
    return count <= 5 && has_alignments(2) && is_unpadded(1) &&
           (count < 5 || numbers[4] == numbers[1] ||
            (numbers[0] != 0 && numbers[4] > 0 && numbers[4] < numbers[1]));
  if (name == "n" || name == "ni")
    return count > 0 && omits_first == (name == "ni") &&
           std::count(numbers.begin(), numbers.end(), 0) == (omits_first ? 1 : 0);
  if (contains({"Fi", "Fn", "S"}, name))
    return count == 1 && is_valid_alignment(numbers[0]);
  // The stack, the globals and the code of a CPU are in address space 0.
  return contains({"A", "G", "P"}, name) && count == 1 && numbers[0] == 0;
}

/// Returns whether `layout` can replace `default_layout`, which is LLVM's for the triple. It may
/// have more or fewer components, as layouts do between LLVM's releases.
///
///     !is_compatible_data_layout("e-i64:63", "e-m:e-i64:64-n8:16:32:64-S128")
HALCFG_COLD bool is_compatible_data_layout(std::string_view layout,
                                           std::string_view default_layout) {
  // Compares the last component that matches `patterns`, since it overrides the earlier ones.
  const auto differs_in = [&](std::initializer_list<std::string_view> patterns,
                              std::string_view if_absent = {}) {
    const auto find_component = [&](std::string_view text) {
      std::string last_match(if_absent);
      for (const std::string_view component : split(text, '-'))
        if (matches_any(patterns, component))
          last_match = component.starts_with("p0:") ? concat({"p", component.substr(2)})
                                                    : std::string(component);
      return if_absent.empty() ? last_match : last_match.substr(0, if_absent.size());
    };
    const std::string actual = find_component(layout);
    return !actual.empty() && actual != find_component(default_layout);
  };
  const std::vector<std::string_view> components = split(layout, '-');
  // `split` drops the blanks and the empty components that LLVM rejects.
  return join(strings(components.begin(), components.end()), "-") == layout &&
         all_of(components, is_valid_layout_component) &&
         // The architecture fixes the pointers, mangling, native integers and stack alignment.
         !differs_in({"p:*", "p0:*"}, "p:64:") && !differs_in({"m:*"}) &&
         !differs_in({"n8*", "n16*", "n32*", "n64*"}) && !differs_in({"S*"});
}

} // namespace halcfg::detail
