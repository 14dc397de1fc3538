// Reads a shader's requirements from its declarations. MLIR's reader would build all its code.

#include "tools/vmfb/Binary.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

#include <utility>

namespace mlir::halcfg {
namespace {

/// Numbers saturate here: far above any GPU's limits, yet the product of two cannot overflow.
constexpr int64_t kMaxNumber = (int64_t{1} << 31) - 1;

class DeclarationReader {
public:
  /// `operands` are the bytes of one instruction after its first word.
  void readInstruction(spirv::Opcode opcode, StringRef operands) {
    const auto getOperand = [&](size_t index) -> int64_t {
      return index < operands.size() / 4
                 ? llvm::support::endian::read32le(operands.begin() + 4 * index)
                 : 0;
    };
    const auto getNumber = [&](size_t index) { return numbers[getOperand(index)]; };
    const auto setNumber = [&](size_t index, int64_t number) {
      numbers[getOperand(index)] = std::min(number, kMaxNumber);
    };
    using enum spirv::Opcode;
    switch (opcode) {
    case OpCapability: {
      const auto capability = spirv::symbolizeCapability(getOperand(0));
      requirements.features.insert("cap:" + (capability ? stringifyCapability(*capability).str()
                                                        : std::to_string(getOperand(0))));
      break;
    }
    case OpExtension:
      requirements.features.insert(
          "ext:" + operands.take_front(100).take_while([](char c) { return c > ' '; }).str());
      break;
    case OpExecutionMode:
      if (getOperand(1) == static_cast<uint32_t>(spirv::ExecutionMode::LocalSize))
        requirements.add(
            {.workgroupSize = {getOperand(2), getOperand(3), getOperand(4)},
             .threadCount =
                 std::min(std::min(getOperand(2), kMaxNumber) * getOperand(3), kMaxNumber) *
                 getOperand(4)});
      break;
    case OpConstant:
      return setNumber(1, getOperand(2));
    case OpTypeInt:
    case OpTypeFloat: {
      // A float's optional third operand is its encoding, of which 0 is bfloat16.
      const bool isEncoded = opcode == OpTypeFloat && operands.size() > 8;
      const char *prefix = opcode == OpTypeInt ? "I" : isEncoded && getOperand(2) == 0 ? "BF" : "F";
      scalarNames[getOperand(0)] = prefix + std::to_string(getOperand(1));
      return setNumber(0, getOperand(1) / 8);
    }
    case OpTypeCooperativeMatrixKHR:
      if (matrixTypes.size() < kMaxMatrixTypes)
        matrixTypes.push_back(
            {scalarNames[getOperand(1)], getNumber(3), getNumber(4), getNumber(5)});
      break;
    case OpTypeVector:
      return setNumber(0, getNumber(1) * getOperand(2));
    case OpTypeArray:
      return setNumber(0, getNumber(1) * getNumber(2));
    case OpTypePointer:
      return setNumber(0, getNumber(2));
    case OpTypeStruct:
      for (size_t member = 1; member < operands.size() / 4; ++member)
        setNumber(0, getNumber(0) + getNumber(member));
      break;
    case OpVariable:
      if (getOperand(2) == static_cast<uint32_t>(spirv::StorageClass::Workgroup))
        requirements.workgroupBytes += getNumber(0);
      break;
    default:
      break;
    }
  }

  /// Adds to `requirements` each product of a declared A matrix into a declared accumulator.
  void addMatrixProducts() {
    using Use = spirv::CooperativeMatrixUseKHR;
    for (const MatrixType &input : matrixTypes)
      for (const MatrixType &result : matrixTypes)
        if (input.use == std::to_underlying(Use::MatrixA) &&
            result.use == std::to_underlying(Use::MatrixAcc) && input.rowCount == result.rowCount &&
            input.element.starts_with('I') == result.element.starts_with('I'))
          requirements.matrixProducts.insert(llvm::formatv("{0}_{1}x{2}x{3}_{4}", result.element,
                                                           result.rowCount, result.columnCount,
                                                           input.columnCount, input.element));
  }

  KernelRequirements requirements;

private:
  struct MatrixType {
    std::string element;
    int64_t rowCount, columnCount, use;
  };

  /// Bounds the work of `addMatrixProducts` on a malformed shader.
  static constexpr size_t kMaxMatrixTypes = 64;

  std::vector<MatrixType> matrixTypes;
  /// By id, the name of a scalar type as intrinsics spell it: `F16`, `I8`.
  std::map<int64_t, std::string> scalarNames;
  /// By id, the value of a constant, or the bytes of a type or of what it points to.
  std::map<int64_t, int64_t> numbers;
};

} // namespace

std::optional<KernelRequirements> readSPIRV(StringRef bytes) {
  using llvm::support::endian::read16le, llvm::support::endian::read32le;
  constexpr size_t kHeaderBytes = size_t{4} * spirv::kHeaderWordCount;
  if (bytes.size() < kHeaderBytes || read32le(bytes.begin()) != spirv::kMagicNumber)
    return std::nullopt;
  DeclarationReader reader;
  reader.requirements.features.insert(
      llvm::formatv("spirv:v{0}.{1}", int{bytes[6]}, int{bytes[5]}));
  for (bytes = bytes.drop_front(kHeaderBytes); bytes.size() >= 4;) {
    const size_t size = size_t{4} * read16le(bytes.begin() + 2);
    if (size == 0 || size > bytes.size())
      return std::nullopt;
    reader.readInstruction(static_cast<spirv::Opcode>(read16le(bytes.begin())),
                           bytes.slice(4, size));
    bytes = bytes.drop_front(size);
  }
  reader.addMatrixProducts();
  return reader.requirements;
}

} // namespace mlir::halcfg
