// Range algorithms that instantiate one function per use. Their namesakes in `std` and
// `std::ranges` instantiate many, which slows every file that includes the header-only model.
#pragma once

#include <cstddef>
#include <utility>

namespace halcfg::detail {

/// Returns a pointer to the first element of `range` that satisfies `predicate`, or null.
template <class Range, class Predicate>
auto find_first(const Range &range, const Predicate &predicate) -> decltype(&*range.begin()) {
  for (auto &element : range)
    if (predicate(element))
      return &element;
  return nullptr;
}

template <class Range, class Predicate>
bool any_of(const Range &range, const Predicate &predicate) {
  for (const auto &element : range)
    if (predicate(element))
      return true;
  return false;
}

template <class Range, class Predicate>
bool all_of(const Range &range, const Predicate &predicate) {
  for (const auto &element : range)
    if (!predicate(element))
      return false;
  return true;
}

/// Sorts stably. It takes quadratic time, so `items` must be short or nearly sorted.
template <class Vector, class Less> void insertion_sort(Vector &items, const Less &is_less) {
  for (std::size_t end = 1; end < items.size(); ++end)
    for (std::size_t i = end; i > 0 && is_less(items[i], items[i - 1]); --i)
      std::swap(items[i], items[i - 1]);
}

} // namespace halcfg::detail
