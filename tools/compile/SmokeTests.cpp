// `check --iree`: compiles a softmax for each profile, and a matrix multiplication in every element
// type that the profile supports.

#include "tools/compile/SmokeTests.h"

#include "tools/compile/execute/CompileModule.h"
#include "tools/support/Subprocess.h"

#include "halcfg/impl/resolve/cpu/static_object.hpp"
#include "halcfg/impl/resolve/gpu/view.hpp"
#include "halcfg/impl/resolve/variants/format_conflicts.hpp"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/ThreadPool.h"

#include <mutex>

namespace mlir::halcfg {
namespace {

struct Kernel {
  std::string name;
  std::string function;
};

/// The capabilities that a GPU needs to multiply `input` elements into an `accumulator`.
struct ElementType {
  const char *input;
  const char *accumulator;
  const char *compute;
  const char *storage;
  /// A pattern for the intrinsics that take this type, where `compute` cannot name it.
  const char *intrinsic = nullptr;
};

constexpr ElementType kElementTypes[] = {
    {"f32", "f32", "fp32", "b32"},
    {"f16", "f32", "fp16", "b16"},
    {"f64", "f64", "fp64", "b64"},
    {"i8", "i32", "int8", "b8"},
    {"i16", "i32", "int16", "b16"},
    {"i32", "i32", "int32", "b32"},
    {"i64", "i64", "int64", "b64"},
    {"bf16", "f32", "fp32", "b16", "*_BF16"},
    {"f8E4M3FN", "f32", "fp32", "b8", "*_F8E4M3FN"},
    {"f8E4M3FNUZ", "f32", "fp32", "b8", "*_F8E4M3FNUZ"},
};

bool supportsType(const model::device &device, const ElementType &type) {
  const model::gpu_view gpu = device.get_executable().get_gpu();
  if (!gpu.wgp) // LLVM gives a CPU every standard type; VMVX guarantees only 32-bit types.
    return !type.intrinsic &&
           (device.get_executable().is_cpu() || llvm::StringRef(type.storage) == "b32");
  const auto hasMatch = [](const model::value &list, const char *pattern) {
    return llvm::any_of(list.items(), [&](const model::value &item) {
      return model::text::matches(pattern, item.text);
    });
  };
  return hasMatch(gpu.compute, type.compute) && hasMatch(gpu.storage, type.storage) &&
         (!type.intrinsic || hasMatch(gpu.mma, type.intrinsic));
}

// In a kernel's text, {0} is a suffix for its name and {1} is its affinity attribute.

Kernel makeMatmul(const ElementType &type) {
  constexpr const char *kTemplate = R"(
func.func @matmul_{0}{{0}(%a: tensor<64x128x{0}> {{1}, %b: tensor<128x64x{0}> {{1})
    -> (tensor<64x64x{1}> {{1}) {{{{
  %zero = arith.constant dense<{2}> : tensor<64x64x{1}>
  %c = linalg.matmul ins(%a, %b : tensor<64x128x{0}>, tensor<128x64x{0}>)
                     outs(%zero : tensor<64x64x{1}>) -> tensor<64x64x{1}>
  return %c : tensor<64x64x{1}>
})";
  return {std::string("matmul-") + type.input,
          llvm::formatv(kTemplate, type.input, type.accumulator,
                        type.accumulator[0] == 'f' ? "0.0" : "0")};
}

Kernel makeSoftmax() {
  return {"softmax", R"(
func.func @softmax{0}(%x: tensor<16x128xf32> {1}) -> (tensor<16x128xf32> {1}) {{
  %empty = tensor.empty() : tensor<16x128xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<16x128xf32>)
                      outs(%empty : tensor<16x128xf32>) -> tensor<16x128xf32>
  return %y : tensor<16x128xf32>
})"};
}

/// Returns the patterns of the kernels that some executable of `device` is known to fail on.
std::vector<std::string> getSkipPatterns(const model::device &device) {
  std::vector<std::string> patterns = device.table["skip_trials"].get_texts();
  for (const auto &member : device.members)
    for (const std::string &pattern : getSkipPatterns(*member))
      if (!llvm::is_contained(patterns, pattern))
        patterns.push_back(pattern);
  return patterns;
}

/// Returns, for each distinct profile in `program`, the kernels that all its executables support.
std::vector<Kernel> getKernels(const model::program &program) {
  std::vector<Kernel> kernels;
  llvm::StringSet<> seenProfiles;
  for (const model::program::named_device &entry : program.devices) {
    if (!seenProfiles.insert(entry.device.name).second)
      continue;
    std::vector<Kernel> deviceKernels{makeSoftmax()};
    for (const ElementType &type : kElementTypes)
      if (llvm::all_of(model::get_leaf_devices({&entry.device}),
                       [&](const model::device *leaf) { return supportsType(*leaf, type); }))
        deviceKernels.push_back(makeMatmul(type));
    const std::string affinity =
        "{iree.abi.affinity = #hal.device.promise<@\"" + entry.name + "\">}";
    for (const auto &[name, function] : deviceKernels)
      if (!model::text::matches_any(getSkipPatterns(entry.device), name))
        kernels.push_back({program.devices.size() == 1 ? name : name + " on " + entry.name,
                           llvm::formatv(function.c_str(), seenProfiles.size(), affinity)});
  }
  return kernels;
}

/// Compiles `kernels` as one module for `program`. A failure has one error, which is one line.
Result<> compileKernels(llvm::ArrayRef<Kernel> kernels, model::program program,
                        model::library &profiles, const std::string &compiler) {
  const ScratchDirectory scratch;
  RETURN_IF_ERROR(scratch.verify());
  // The test must not write to the path in the profile.
  for (model::program::named_device &entry : program.devices)
    entry.device = with_static_object(entry.device, scratch.getPath("kernels.o"));

  // The other cores run other tests.
  ModuleJob job{scratch.getPath("kernels.mlir"),
                scratch.getPath("kernels.vmfb"),
                &program,
                {"--mlir-disable-threading"}};
  if (!program.options["input-demote-f64-to-f32"]) // IREE demotes f64 by default.
    job.arguments.append({"--iree-input-demote-f64-to-f32=false"});
  std::string text;
  for (const Kernel &kernel : kernels)
    text += kernel.function;
  if (const std::error_code error = llvm::sys::writeFileWithEncoding(job.input, text))
    return makeError(error.message());

  constexpr unsigned kTimeoutSeconds = 600;
  CapturedOutput output;
  const Result<model::program> result =
      compileModule(job, profiles, Compiler(compiler, output, makeDeadline(kTimeoutSeconds)));
  if (result)
    return {};
  return makeError(output.errors.empty() ? getErrorMessage(result)
                                         : summarizeErrors(output.errors));
}

/// Compiles all kernels as one module, and each kernel separately only if that fails.
model::diagnostics runSmokeTest(const SmokeTest &test, model::library &profiles,
                                const std::string &compiler) {
  model::diagnostics errors;
  const std::vector<Kernel> kernels = getKernels(test.program);
  const Result<> combinedResult =
      kernels.empty() ? Result<>() : compileKernels(kernels, test.program, profiles, compiler);
  if (combinedResult)
    return errors;
  const auto addError = [&](const std::string &subject, const Result<> &failure) {
    errors.add({test.program.where, "IREE cannot compile " + subject + " for " +
                                        model::text::quote(test.name) + ": " +
                                        getErrorMessage(failure)});
  };
  for (const Kernel &kernel : kernels)
    if (const Result<> result = compileKernels(kernel, test.program, profiles, compiler); !result)
      addError(kernel.name, result);
  if (errors.empty())
    addError("the trial kernels in one module", combinedResult);
  return errors;
}

} // namespace

model::diagnostics runSmokeTests(llvm::ArrayRef<SmokeTest> tests, model::library &profiles,
                                 const std::string &compiler,
                                 llvm::function_ref<void(const SmokeTestResult &)> onResult) {
  std::vector<model::diagnostics> errorsByTest(tests.size());
  std::mutex progressMutex;
  const InterruptGuard guard;
  llvm::DefaultThreadPool pool;
  for (const size_t index : llvm::seq(tests.size())) {
    pool.async([&, index] {
      const SmokeTest &test = tests[index];
      if (!InterruptGuard::isInterrupted())
        errorsByTest[index] = runSmokeTest(test, profiles, compiler);
      const std::scoped_lock lock(progressMutex);
      if (!InterruptGuard::isInterrupted())
        onResult(
            {test, errorsByTest[index].empty(), getSkipPatterns(test.program.devices[0].device)});
    });
  }
  pool.wait();
  model::diagnostics errors;
  for (const model::diagnostics &testErrors : errorsByTest)
    errors.add(testErrors);
  return errors;
}

} // namespace mlir::halcfg
