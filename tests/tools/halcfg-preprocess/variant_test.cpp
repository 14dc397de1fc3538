#include "tools/halcfg-preprocess/Variant.h"

#include <doctest/doctest.h>

using namespace halcfg::preprocess;

namespace {

constexpr std::string_view kFullTarget = "compute = fp32|int32|int8, storage = b32|b8, dot = none>";

/// Returns the first error message of `result`, or an empty string for a success.
std::string getError(const auto &result) { return result ? "" : result.error()[0].message; }

/// Returns the lines that `foldF64Constants` gives for `lines`, or its error message.
std::string foldLines(std::vector<std::string_view> lines) {
  const auto folded = foldF64Constants({"", std::move(lines)});
  return folded ? *folded : getError(folded);
}

} // namespace

TEST_CASE("an executable is split at its variants, and keeps its line endings") {
  const std::vector<Variant> variants =
      splitVariants("hal.executable @e {\n"
                    "  hal.executable.variant @a target(<\"vmvx\", \"f\">) {\n"
                    "  }\r\n"
                    "  \"hal.executable.variant\"() <{target = #t<\"vulkan-spirv\", \"f\">}>\n"
                    "}");
  REQUIRE(variants.size() == 3);
  CHECK(variants[0].getBackend().empty());
  CHECK(variants[1].getBackend() == "vmvx");
  CHECK(variants[1].lines == std::vector<std::string_view>{"  }\r\n"});
  CHECK(variants[2].getBackend() == "vulkan-spirv");
  CHECK(variants[2].lines == std::vector<std::string_view>{"}"});
}

TEST_CASE("a GPU flag matches only a complete item of its own field") {
  const Variant variant{kFullTarget};
  CHECK(variant.hasFlag("compute", "int8"));
  CHECK(variant.hasFlag("dot", "none"));
  CHECK_FALSE(variant.hasFlag("compute", "int"));
  CHECK_FALSE(variant.hasFlag("compute", "b8"));
  CHECK_FALSE(variant.hasFlag("subgroup", "none"));
}

TEST_CASE("an operation is described by its name and first file location") {
  CHECK(getOperationName("  %0:2 = \"test.op\"(%a)") == "test.op");
  CHECK(getOperationName("} -> tensor<4xf32>").empty());
  CHECK(describeOperation("%0 = arith.addi %a, %b : i8") == "arith.addi");
  CHECK(describeOperation(R"(^bb0: loc(callsite("m.mlir":3:7 at "n.mlir":1:1)))") ==
        "an operation at m.mlir:3:7");
}

TEST_CASE("a narrow type needs the SPIR-V storage and compute capabilities") {
  const std::string_view addition = "%0 = arith.addi %a, %b : tensor<4xi8>\n";
  CHECK(getError(verifyNarrowTypes({kFullTarget, {addition}})).empty());
  CHECK(getError(verifyNarrowTypes({"compute = int32, storage = b8>", {addition}}))
            .ends_with("add \"int8\" to executable.gpu.wgp.compute"));
  CHECK(getError(verifyNarrowTypes({"compute = int8, storage = b32>", {addition}}))
            .ends_with("add \"b8\" to executable.gpu.wgp.storage"));
  // Data movement needs only storage.
  CHECK(getError(verifyNarrowTypes({"storage = b8>", {"%0 = tensor.empty() : tensor<4xi8>\n"}}))
            .empty());
}

TEST_CASE("extensions that IREE may miscompile for SPIR-V are rejected") {
  const std::string_view zeroExtension = "%0 = arith.extui %a : i8 to i32\n";
  CHECK(getError(verifyNarrowTypes({kFullTarget, {"%0 = arith.extsi %a : i8 to i32\n"}}))
            .starts_with("arith.extsi extends int8"));
  CHECK(getError(verifyNarrowTypes({kFullTarget, {zeroExtension}})).empty());
  CHECK(getError(verifyNarrowTypes({"compute = int8, dot = dp4xi8toi32>", {zeroExtension}}))
            .starts_with("arith.extui extends int8"));
}

TEST_CASE("VMVX may not read the upper bits of a narrow integer that can overflow") {
  const std::string_view product = "%0 = arith.muli %a, %a : i8\n";
  const std::string_view maximum = "%1 = arith.maxsi %0, %a : i8\n";
  CHECK(getError(verifyNarrowArithmetic({"", {product}})).empty());
  CHECK(getError(verifyNarrowArithmetic({"", {maximum}})).empty());
  CHECK(getError(verifyNarrowArithmetic({"", {product, maximum}})).starts_with("arith.maxsi"));
  CHECK(getError(verifyNarrowArithmetic({"", {"%0 = arith.divui %a, %b : i16\n"}}))
            .starts_with("arith.divui"));
}

TEST_CASE("an f64 constant that is only truncated becomes an f32 constant") {
  const std::string expected = "%c = arith.constant 0x3F000000 : f32\n";
  CHECK(foldLines({"%c = arith.constant 5.0e-01 : f64\n"}) == expected);
  CHECK(foldLines({"%c = arith.constant 0x3FE0000000000000 : f64\n"}) == expected);
  CHECK(foldLines({"%c = \"arith.constant\"() <{value = 0.5 : f64}> : () -> f64\n"}) == expected);
  CHECK(foldLines({"%0 = arith.truncf %c : f64 to f32\n", "return\n"}) ==
        "%0 = arith.bitcast %c : f32 to f32\nreturn\n");
}

TEST_CASE("a comparison with an inexact f64 constant uses the equivalent f32 bound") {
  const auto foldComparison = [](std::string_view comparison) {
    return foldLines({"%c = arith.constant 0.1 : f64\n", comparison});
  };
  // 0.1 lies between the f32 values 0x3DCCCCCC and 0x3DCCCCCD.
  CHECK(foldComparison("%0 = arith.cmpf ogt, %x, %c : f64\n")
            .ends_with("%halcfg_bound_0 = arith.constant 0x3DCCCCCC : f32\n"
                       "%0 = arith.cmpf ogt, %x, %halcfg_bound_0 : f32\n"));
  CHECK(foldComparison("%0 = arith.cmpf ogt, %c, %x : f64\n")
            .contains("%halcfg_bound_0 = arith.constant 0x3DCCCCCD"));
  CHECK(foldComparison("%0 = arith.cmpf oeq, %x, %c : f64\n").starts_with("arith.cmpf needs f64"));
}

TEST_CASE("f64 arithmetic is not folded") {
  CHECK(foldLines({"%0 = arith.addf %a, %b : f64 loc(\"m.mlir\":2:3)\n"})
            .starts_with("arith.addf at m.mlir:2:3 needs f64"));
}
