// Finds the element types in MLIR text that not every device computes correctly.
#pragma once

#include "halcfg/impl/support/mlir_text.hpp"

#include <array>

namespace halcfg {

/// Support for storing an element type (`b8`, `b16`) or for computing in it. The enumerators are
/// named after the flags in `gpu.wgp`.
enum class type_capability { b16, b8, fp64, int16, int8 };
using type_capabilities = std::vector<type_capability>;

constexpr const char *to_string(type_capability capability) {
  constexpr const char *names[] = {"b16", "b8", "fp64", "int16", "int8"};
  return names[static_cast<std::size_t>(capability)];
}

constexpr bool is_storage_capability(type_capability capability) {
  return capability == type_capability::b8 || capability == type_capability::b16;
}

inline bool has_capability(const type_capabilities &capabilities, type_capability capability) {
  return std::find(capabilities.begin(), capabilities.end(), capability) != capabilities.end();
}

inline bool has_narrow_integers(const type_capabilities &capabilities) {
  return has_capability(capabilities, type_capability::int8) ||
         has_capability(capabilities, type_capability::int16);
}

namespace detail {

struct element_type {
  std::string_view name;
  std::optional<type_capability> storage;
  std::optional<type_capability> compute = {};
};

/// Each name is a pattern for `text::matches`. IREE stores an `i1` in a byte.
inline constexpr auto element_types = [] {
  using enum type_capability;
  return std::to_array<element_type>({{"f64", {}, fp64},
                                      {"f16", b16},
                                      {"bf16", b16},
                                      {"f8E*", b8},
                                      {"f6E*", b8},
                                      {"f4E*", b8},
                                      {"i1", b8},
                                      {"i2", b8},
                                      {"i4", b8},
                                      {"i8", b8, int8},
                                      {"qint8", b8, int8},
                                      {"quint8", b8, int8},
                                      {"i16", b16, int16},
                                      {"qint16", b16, int16}});
}();

/// Returns the entry for `name`, which may have a signedness prefix or VHLO's suffix, or null.
inline const element_type *find_element_type(std::string_view name) {
  if (name.starts_with("si") || name.starts_with("ui"))
    name.remove_prefix(1);
  if (name.ends_with("_v1"))
    name.remove_suffix(3);
  for (const element_type &type : element_types)
    if (matches(type.name, name))
      return &type;
  return nullptr;
}

/// Returns true if the scalar type between `before` and `after` is that of a literal, as in `0.1 :
/// f64`, or of the operand of a cast. Neither makes a module compute in that type.
inline bool is_literal_or_cast_source(std::string_view before, std::string_view after) {
  if (!before.ends_with(':'))
    return false;
  before = trim(before.substr(0, before.size() - 1));
  const std::string_view value = before.substr(before.find_last_of(" =<[(,") + 1);
  return after.starts_with(" to ") ||
         (!value.empty() && (is_digit(value.front()) || value.front() == '-'));
}

/// Returns true if `before` ends with the name of an argument and Torch's prefix, as in `%scale:
/// !torch.` The type of an operation has a space before its colon.
inline bool is_torch_argument(std::string_view before) {
  constexpr std::string_view prefix = ": !torch.";
  return before.size() > prefix.size() && before.ends_with(prefix) &&
         is_word(before[before.size() - prefix.size() - 1]);
}

} // namespace detail

/// The number of characters around a type's name that `add_capabilities_at` examines.
inline constexpr std::size_t element_type_context = 64;

/// If the word of `mlir` that contains `offset` is an element type, adds the capabilities that it
/// needs to `capabilities`, without duplicates. Returns the offset of the word's end.
inline std::size_t add_capabilities_at(std::string_view mlir, std::size_t offset,
                                       type_capabilities &capabilities) {
  std::size_t start = offset, end = offset;
  while (start > 0 && text::is_word(mlir[start - 1]))
    --start;
  while (end < mlir.size() && text::is_word(mlir[end]))
    ++end;
  std::string_view word = mlir.substr(start, end - start);
  if (word == "float" && detail::is_torch_argument(mlir.substr(0, start)))
    word = "f64";
  const std::size_t shape_length = std::min(word.find_first_not_of("0123456789x"), word.size());
  const detail::element_type *type = detail::find_element_type(word.substr(shape_length));
  const std::string_view before =
      text::trim(mlir.substr(0, start).substr(start - std::min(start, element_type_context)));
  const bool is_name = start > 0 && std::string_view("%@#^$").contains(mlir[start - 1]);
  if (!type || is_name || detail::is_literal_or_cast_source(before, mlir.substr(end)))
    return end;

  const auto add = [&](std::optional<type_capability> capability) {
    if (capability && !has_capability(capabilities, *capability))
      capabilities.push_back(*capability);
  };
  add(type->compute);
  // As in `4xi8`, `tensor<i8>`, `!torch.vtensor<[4],si8>`, `!torch.qint8` and `!alias = i8`.
  if (shape_length > 0 || before.ends_with("],") ||
      (!before.empty() && std::string_view("<.=").contains(before.back())))
    add(type->storage);
  return end;
}

/// Returns the capabilities that the element types in `mlir` need. Strings and comments are
/// skipped.
///
///     find_capabilities("tensor<4xi8>") == type_capabilities{int8, b8}
inline type_capabilities find_capabilities(std::string_view mlir) {
  type_capabilities capabilities;
  for (std::size_t offset = 0; offset < mlir.size();) {
    const std::string_view suffix = mlir.substr(offset);
    if (text::is_word(suffix[0]))
      offset = add_capabilities_at(mlir, offset, capabilities);
    else if (suffix[0] != '"')
      offset += suffix[0] == '/' ? text::get_token_length(suffix) : 1;
    else if (const std::optional<std::size_t> length = text::get_string_length(suffix))
      offset += *length;
    else
      offset = mlir.find('\n', offset);
  }
  return capabilities;
}

} // namespace halcfg
