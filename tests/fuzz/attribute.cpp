// Parses any text as a HAL attribute, and parses the printed attribute again.

#include "halcfg/IR/Dialects.h"
#include "halcfg/IR/Nesting.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Attributes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/DialectRegistry.h"

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  const std::string text = "#hal." + std::string(data, size);
  if (mlir::halcfg::findExcessiveNesting(text))
    return 0;
  mlir::DialectRegistry dialects;
  mlir::halcfg::registerDialects(dialects);
  mlir::MLIRContext context(dialects, mlir::MLIRContext::Threading::DISABLED);
  const mlir::ScopedDiagnosticHandler quiet(&context, [](mlir::Diagnostic &) {});
  if (const mlir::Attribute parsed = mlir::parseAttribute(text, &context)) {
    std::string printed;
    llvm::raw_string_ostream(printed) << parsed;
    mlir::parseAttribute(printed, &context);
  }
  return 0;
}
