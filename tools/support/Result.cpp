#include "tools/support/Result.h"

#include <utility>

namespace mlir::halcfg {
namespace {

/// A code of this category is `ErrorKind * kExitStatusCount + exitStatus`.
const struct ToolErrorCategory : std::error_category {
  const char *name() const noexcept override { return "halcfg"; }
  std::string message(int code) const override { return "error " + std::to_string(code); }
} kCategory;

constexpr int kExitStatusCount = 256;

} // namespace

model::diagnostic makeError(const llvm::Twine &message, ErrorKind kind, uint8_t exitStatus) {
  return {.where = {},
          .message = message.str(),
          .code = {std::to_underlying(kind) * kExitStatusCount + exitStatus, kCategory}};
}

ErrorKind getErrorKind(const model::diagnostic &error) {
  return error.code.category() == kCategory
             ? static_cast<ErrorKind>(error.code.value() / kExitStatusCount)
             : ErrorKind::Other;
}

int getExitStatus(const model::diagnostic &error) { return error.code.value() % kExitStatusCount; }

Result<> joinResults(const Result<> &first, const Result<> &second) {
  model::diagnostics errors = first.errors();
  errors.add(second.errors());
  return errors;
}

} // namespace mlir::halcfg
