// Suggestions for unknown names.
#pragma once

#include "halcfg/impl/schema/field_schema.hpp"
#include "halcfg/impl/schema/vendor_notation.hpp"

namespace halcfg::detail {

/// Returns the number of insertions, deletions, substitutions and transpositions from `a` to `b`.
HALCFG_COLD std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> cost((a.size() + 1) * width);
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      const std::size_t cell = i * width + j;
      cost[cell] = i == 0 || j == 0
                       ? i + j
                       : std::min({cost[cell - width] + 1, cost[cell - 1] + 1,
                                   cost[cell - width - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[cell] = std::min(cost[cell], cost[cell - 2 * width - 2] + 1);
    }
  }
  return cost.back();
}

/// Returns the first of the `candidates` closest to `name`; empty if none is close.
HALCFG_COLD std::string find_nearest_name(std::string_view name, const strings &candidates) {
  constexpr std::size_t max_name_length = 100;
  const std::string query = normalize_name(name.substr(0, max_name_length));
  std::size_t distance_limit = query.size() / 3 + 2;
  std::string best;
  for (const std::string &candidate : candidates) {
    const std::string normalized = normalize_name(candidate);
    if (normalized.size() >= query.size() + distance_limit ||
        query.size() >= normalized.size() + distance_limit)
      continue;
    const std::size_t distance = compute_edit_distance(query, normalized);
    if (distance < distance_limit && distance < std::max(query.size(), normalized.size())) {
      distance_limit = distance;
      best = candidate;
    }
  }
  return best;
}

/// Returns the shortest candidate that ends with `name`, or that is `name` plus one letter:
/// `raspberry-pi-4` for "pi4", and `mi300a` for "mi300". Returns an empty string if there is none.
HALCFG_COLD std::string find_completion(std::string_view name, const strings &candidates) {
  const std::string query = normalize_name(name);
  std::string best;
  // For a name without digits, the edit distance gives better suggestions.
  if (query.size() < 3 || query.find_first_of("0123456789") == std::string::npos)
    return best;
  for (const std::string &candidate : candidates) {
    const std::string normalized = normalize_name(candidate);
    const bool lacks_letter = normalized.size() == query.size() + 1 &&
                              normalized.starts_with(query) && !is_digit(normalized.back());
    if ((lacks_letter || normalized.ends_with(query)) &&
        (best.empty() || candidate.size() < best.size()))
      best = candidate;
  }
  return best;
}

} // namespace halcfg::detail

namespace halcfg {

/// Returns a hint for an unknown `name`: the translation of a vendor's notation, else the closest
/// candidate, else the list of `candidates` if it is short, else an empty string.
///
///     suggest("zenver3", {"znver3", "haswell"}) == "did you mean \"znver3\"?"
HALCFG_COLD std::string suggest(std::string_view name, const strings &candidates) {
  using namespace detail;
  if (std::string hint = translate_vendor_notation(feature_name(name)); !hint.empty())
    return hint;
  for (const auto find : {find_completion, find_nearest_name})
    if (const std::string best = find(name, candidates); !best.empty())
      return "did you mean " + quote(best) + '?';
  constexpr std::size_t max_listed_count = 16;
  return candidates.empty() || candidates.size() > max_listed_count
             ? ""
             : "choose " + quote_choices(candidates);
}

} // namespace halcfg
