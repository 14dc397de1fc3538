// A lower bound for a run of a pass: `floor INPUT RESULT` prints the seconds that MLIR takes to
// parse INPUT, create the additional operations of RESULT, and verify, print and free RESULT.
// It excludes the creation of attributes and all analysis.

#include "halcfg/IR/Dialects.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Format.h"

#include <chrono>

using namespace mlir;

static double measureSeconds(function_ref<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main(int, char **argv) {
  DialectRegistry dialects;
  halcfg::registerDialects(dialects);
  dialects.insert<arith::ArithDialect, scf::SCFDialect>();
  MLIRContext context(dialects);
  OwningOpRef<ModuleOp> input, result, inputCopy, resultCopy;

  double seconds = measureSeconds([&] { input = parseSourceFile<ModuleOp>(argv[1], &context); });
  result = parseSourceFile<ModuleOp>(argv[2], &context);
  if (!input || !result)
    return EXIT_FAILURE;
  seconds += std::max(0.0, measureSeconds([&] { resultCopy = result->clone(); }) -
                               measureSeconds([&] { inputCopy = input->clone(); }));
  seconds += measureSeconds([&] {
    std::ignore = verify(*resultCopy);
    std::error_code error;
    llvm::raw_fd_ostream discarded("/dev/null", error);
    resultCopy->print(discarded, OpPrintingFlags().assumeVerified());
    resultCopy = nullptr;
  });
  llvm::outs() << llvm::format("%f\n", seconds);
}
