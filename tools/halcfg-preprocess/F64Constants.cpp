#include "tools/halcfg-preprocess/Variant.h"

#include "halcfg/impl/support/element_types.hpp"

#include <bit>
#include <cmath>
#include <map>

namespace halcfg::preprocess {
namespace {

/// MLIR prints a float in decimal, or as the hexadecimal digits of its bits.
std::optional<double> parseLiteral(std::string_view literal) {
  const char *end = std::to_address(literal.end());
  double number = 0;
  std::uint64_t bits = 0;
  const bool isHexadecimal = literal.starts_with("0x");
  const std::from_chars_result parsed = isHexadecimal ? std::from_chars(&literal[2], end, bits, 16)
                                                      : std::from_chars(&literal[0], end, number);
  if (parsed.ec != std::errc{} || parsed.ptr != end)
    return std::nullopt;
  return isHexadecimal ? std::bit_cast<double>(bits) : number;
}

std::string formatConstant(std::string_view resultName, float number) {
  std::string digits;
  for (int shift = 24; shift >= 0; shift -= 8)
    digits += text::to_hex(static_cast<char>(std::bit_cast<std::uint32_t>(number) >> shift));
  return text::concat({resultName, " = arith.constant 0x", digits, " : f32"});
}

/// Returns `operation` in custom form if it is an `arith` operation in generic form.
std::string toCustomForm(std::string_view operation) {
  if (!operation.contains(" = \"arith."))
    return std::string(operation);
  const std::string_view name = getOperationName(operation);
  const std::string prefix = text::concat({findBetween(operation, "", " "), " = ", name, " "});
  const std::string_view operands = findBetween(operation, "\"(", ")");
  if (name == "arith.constant")
    return text::concat({prefix, findBetween(operation, "value = ", "}")});
  if (name != "arith.cmpf")
    return text::concat({prefix, operands, operation.contains("roundingmode") ? " rounded" : "",
                         " : ", findBetween(operation, " : (", ")"), " to ",
                         findBetween(operation, ") -> ", "")});
  // In the order of MLIR's enumeration.
  static const auto predicates =
      text::split("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true", ' ');
  const auto predicate = static_cast<std::size_t>(
      text::parse_natural(findBetween(operation, "predicate = ", " ")).value_or(-1));
  return predicate < predicates.size()
             ? text::concat({prefix, predicates[predicate], ", ", operands, " : ",
                             findBetween(operation, " : (", ",")})
             : "";
}

class ConstantFolder {
public:
  /// Returns the f32 equivalent of `operation`, which has an f64 type and no location, or
  /// `std::nullopt` if there is none.
  std::optional<std::string> fold(std::string_view operation) {
    const std::size_t colon = operation.rfind(" : ");
    tokens = text::split(operation.substr(0, colon), ' ');
    if (colon == std::string_view::npos || tokens.size() < 4)
      return std::nullopt;
    const std::string_view name = tokens[2], type = text::trim(operation.substr(colon + 3));
    if (name == "arith.constant" && type == "f64")
      return foldConstant();
    if (name == "arith.cmpf" && type == "f64" && tokens.size() >= 6)
      return foldComparison();
    // A cast has no other tokens unless it has a rounding mode or fast-math flags.
    if (tokens.size() != 4)
      return std::nullopt;
    constants.erase(std::string(tokens[0]));
    if (name == "arith.truncf" && type.starts_with("f64 to "))
      return formatCast("f32", type.substr(type.rfind(' ') + 1));
    if (name == "arith.extf" && type.ends_with(" to f64"))
      return formatCast(type.substr(0, type.find(' ')), "f32");
    return std::nullopt;
  }

private:
  std::optional<std::string> foldConstant() {
    return parseLiteral(tokens[3]).transform([&](double number) {
      constants[std::string(tokens[0])] = number;
      return formatConstant(tokens[0], static_cast<float>(number));
    });
  }

  std::string formatCast(std::string_view from, std::string_view to) const {
    return text::concat({tokens[0], " = ", from == to ? "arith.bitcast" : tokens[2], " ", tokens[3],
                         " : ", from, " to ", to});
  }

  /// For an f32 `x`, `x > c` equals `x > floor(c)` and `x < c` equals `x < ceil(c)`, where both
  /// round to f32.
  std::optional<std::string> foldComparison() {
    const std::string_view predicate = tokens[3].substr(1, 2);
    std::string bounds;
    strings operands{std::string(tokens[4].substr(0, tokens[4].size() - 1)),
                     std::string(tokens[5])};
    for (std::string &operand : operands) {
      const auto constant = constants.find(operand);
      if (constant == constants.end() || std::isnan(constant->second))
        continue;
      auto bound = static_cast<float>(constant->second);
      if (bound == constant->second)
        continue;
      if (!bounds.empty() || predicate == "eq" || predicate == "ne")
        return std::nullopt;
      const bool roundsDown =
          (predicate == "gt" || predicate == "le") == (&operand == &operands[1]);
      if (roundsDown == (bound > constant->second))
        bound = std::nextafter(bound, roundsDown ? -INFINITY : INFINITY);
      operand = "%halcfg_bound_" + std::to_string(boundCount++);
      bounds = formatConstant(operand, bound) + '\n';
    }
    return text::concat({bounds, tokens[0], " = arith.cmpf ", tokens[3], " ",
                         text::join(operands, ", "), " : f32"});
  }

  /// The space-separated tokens of the current operation, up to its type.
  std::vector<std::string_view> tokens;
  /// The value of each f64 constant, by its SSA name.
  std::map<std::string, double> constants;
  int boundCount = 0;
};

} // namespace

result<std::string> foldF64Constants(const Variant &variant) {
  std::string folded;
  ConstantFolder constantFolder;
  for (const std::string_view line : variant.lines) {
    const std::size_t locationOffset = std::min(line.rfind(" loc("), line.size());
    const std::string_view operation = line.substr(0, locationOffset);
    if (!operation.contains(" : f64") &&
        !has_capability(find_capabilities(line), type_capability::fp64)) {
      folded += line;
      continue;
    }
    const std::optional<std::string> replacement =
        constantFolder.fold(toCustomForm(text::trim(operation)));
    if (!replacement)
      return diagnostic{
          {},
          describeOperation(line) +
              " needs f64, which the profile lacks; if the GPU has it, add \"fp64\" to "
              "executable.gpu.wgp.compute, or else set options.input-demote-f64-to-f32 = true"};
    folded += text::concat({*replacement, line.substr(locationOffset), "\n"});
  }
  return folded;
}

} // namespace halcfg::preprocess
