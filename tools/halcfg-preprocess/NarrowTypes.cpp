#include "tools/halcfg-preprocess/Variant.h"

#include "halcfg/impl/support/element_types.hpp"

namespace halcfg::preprocess {

/// Returns whether the operation `name` only moves its operands, without computing in their types.
static bool isDataMovement(std::string_view name) {
  static const strings patterns{
      "",       "hal.*",          "iree_tensor_ext.*", "tensor.*",      "func.*",
      "scf.*",  "linalg.generic", "linalg.fill",       "linalg.yield",  "linalg.transpose",
      "util.*", "linalg.copy",    "linalg.broadcast",  "arith.constant"};
  return text::matches_any(patterns, name);
}

/// Returns whether the operation `name` on narrow integers may be miscompiled for `variant`.
///
/// IREE drops the sign when it extends integers that it has loaded as one word. It also turns
/// extended bytes into dot products, which need SPIR-V 1.6, where the subgroup size may vary.
/// Operations outside `arith` and `math` may extend their operands implicitly.
static bool mayBeMiscompiled(std::string_view name, const Variant &variant) {
  if (name == "arith.extui")
    return variant.hasFlag("dot", "dp4xi8toi32") && !variant.hasFlag("subgroup", "none");
  return name == "arith.extsi" || !(name.starts_with("arith.") || name.starts_with("math."));
}

/// IREE stores a boolean in a byte, and these conversions need no 8-bit arithmetic.
static const strings kBooleanCasts{"*i1 to *", "*i1> to *", "* to i1 *", "* to tensor<*i1> *"};

result<void> verifyNarrowTypes(const Variant &variant) {
  using enum type_capability;
  for (const std::string_view line : variant.lines) {
    const std::string_view name = getOperationName(line);
    // `find_capabilities` does not count the source type of a cast.
    type_capabilities capabilities = find_capabilities(line);
    for (const auto &[cast, capability] : {std::pair{": i8 to ", int8}, {": i16 to ", int16}})
      if (line.contains(cast))
        capabilities.emplace_back(capability);
    const bool convertsBoolean = text::matches_any(kBooleanCasts, line);

    for (const type_capability capability : capabilities) {
      const bool isStorage = is_storage_capability(capability);
      if (capability == fp64 || (!isStorage && (isDataMovement(name) || convertsBoolean)))
        continue;
      const char *flag = to_string(capability);
      const char *field = isStorage ? "storage" : "compute";
      if (!variant.hasFlag(field, flag))
        return diagnostic{{},
                          text::concat({describeOperation(line), " needs ", flag,
                                        ", which the profile lacks and IREE emulates incorrectly",
                                        "; if the GPU has it, add \"", flag,
                                        "\" to executable.gpu.wgp.", field})};
      if (!isStorage && mayBeMiscompiled(name, variant))
        return diagnostic{
            {},
            text::concat({describeOperation(line), " extends ", flag,
                          " values, which IREE may miscompile for SPIR-V; use "
                          "`halcfg compile`, which checks and repairs such kernels"})};
    }
  }
  return {};
}

result<void> verifyNarrowArithmetic(const Variant &variant) {
  std::string_view orderedUse, unsignedUse, overflow;
  for (const std::string_view line : variant.lines) {
    if (!has_narrow_integers(find_capabilities(line)))
      continue;
    const std::string_view name = getOperationName(line);
    if (text::matches_any({"arith.*divui", "arith.remui", "arith.shrui"}, name))
      unsignedUse = line;
    else if (text::matches_any({"arith.cmpi", "arith.max*", "arith.min*", "arith.*divsi",
                                "arith.remsi", "arith.shrsi", "math.*"},
                               name))
      orderedUse = line;
    else if (text::matches_any({"arith.addi", "arith.subi", "arith.muli", "arith.shli",
                                "arith.trunci", "arith.fpto*"},
                               name) &&
             !text::matches_any(kBooleanCasts, line))
      overflow = line;
  }
  const std::string_view affected =
      overflow.empty() || orderedUse.empty() ? unsignedUse : orderedUse;
  if (affected.empty())
    return {};
  return diagnostic{{},
                    describeOperation(affected) +
                        " reads 8-bit or 16-bit integers that VMVX keeps in 32 bits without "
                        "wrapping them; compute in i32, or compile for a CPU"};
}

} // namespace halcfg::preprocess
