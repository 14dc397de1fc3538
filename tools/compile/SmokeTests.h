#ifndef HALCFG_TOOLS_COMPILE_SMOKETESTS_H
#define HALCFG_TOOLS_COMPILE_SMOKETESTS_H

#include "tools/support/Result.h"

#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::halcfg {

/// A device or a machine to compile the smoke test kernels for.
struct SmokeTest {
  std::string name;
  model::program program;
};

struct SmokeTestResult {
  const SmokeTest &test;
  bool hasPassed;
  /// The patterns in the `skip_trials` of its first device.
  std::vector<std::string> skipPatterns;
};

/// Compiles small kernels for each of `tests` as `halcfg compile` would, on all cores. Calls
/// `onResult` after each test, one call at a time. Returns an error for each kernel that fails.
model::diagnostics runSmokeTests(llvm::ArrayRef<SmokeTest> tests, model::library &profiles,
                                 const std::string &compiler,
                                 llvm::function_ref<void(const SmokeTestResult &)> onResult);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_SMOKETESTS_H
