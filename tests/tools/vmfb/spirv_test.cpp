#include "tools/vmfb/ShaderRequirements.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "llvm/Support/Endian.h"

#include <doctest/doctest.h>

#include <utility>

using namespace mlir::halcfg;
using Instruction = std::pair<mlir::spirv::Opcode, std::vector<uint32_t>>;
using enum mlir::spirv::Opcode;

/// Returns a SPIR-V 1.3 module that consists of `instructions`.
static std::string assembleShader(const std::vector<Instruction> &instructions) {
  std::vector<uint32_t> words{0x07230203, 0x00010300, 0, 0, 0};
  for (const auto &[opcode, operands] : instructions) {
    words.push_back((operands.size() + 1) << 16 | std::to_underlying(opcode));
    words.append_range(operands);
  }
  std::string bytes(4 * words.size(), '\0');
  for (size_t index = 0; index < words.size(); ++index)
    llvm::support::endian::write32le(&bytes[4 * index], words[index]);
  return bytes;
}

TEST_CASE("a shader's requirements come from its declarations") {
  constexpr uint32_t kFloat16 = 9, kLocalSize = 17, kWorkgroup = 4;
  const std::string shader = assembleShader({{OpCapability, {kFloat16}},
                                             {OpExecutionMode, {1, kLocalSize, 8, 4, 2}},
                                             {OpTypeFloat, {2, 16}},
                                             {OpConstant, {3, 4, 100}},
                                             {OpTypeArray, {5, 2, 4}},
                                             {OpTypePointer, {6, kWorkgroup, 5}},
                                             {OpVariable, {6, 7, kWorkgroup}}});
  const KernelRequirements requirements = readSPIRV(shader).value_or(KernelRequirements());
  CHECK(requirements.features == std::set<std::string>{"cap:Float16", "spirv:v1.3"});
  CHECK(requirements.workgroupSize == std::array<int64_t, 3>{8, 4, 2});
  CHECK(requirements.threadCount == 64);
  CHECK(requirements.workgroupBytes == 200);

  CHECK_FALSE(readSPIRV(shader.substr(0, shader.size() - 4)));
  CHECK_FALSE(readSPIRV(shader.substr(4)));
}

TEST_CASE("subgroup operations without a required size assume the default size") {
  CHECK(assumesDefaultSubgroupSize({.features = {"cap:GroupNonUniform"}, .subgroupSizes = {0}}));
  CHECK_FALSE(
      assumesDefaultSubgroupSize({.features = {"cap:GroupNonUniform"}, .subgroupSizes = {32}}));
  CHECK_FALSE(assumesDefaultSubgroupSize({.features = {"cap:Float16"}, .subgroupSizes = {0}}));
}
