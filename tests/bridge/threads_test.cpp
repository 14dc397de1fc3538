// Registries share nothing, and one registry serves many threads. `./dev test-threads` runs this
// under ThreadSanitizer.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "halcfg/IR/Dialects.h"
#include "halcfg/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

#include <doctest/doctest.h>
#include <future>

using namespace mlir;
using namespace mlir::halcfg;

/// Assigns `devices` to an empty module and returns its text, or "" if a pass fails.
static std::string assignDevices(const TargetRegistry &registry, ArrayRef<std::string> devices,
                                 MLIRContext::Threading threading) {
  DialectRegistry dialects;
  registerDialects(dialects);
  MLIRContext context(dialects, threading);
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  PassManager passes(&context);
  buildDeviceAssignmentPipeline(passes, registry, {.targetDevices = llvm::to_vector(devices)});
  passes.addPass(createInitializeDevicesPass(registry));
  std::string printed;
  if (succeeded(passes.run(*module)))
    llvm::raw_string_ostream(printed) << **module;
  return printed;
}

static std::string assignDevice(const TargetRegistry &registry, const std::string &device) {
  return assignDevices(registry, device, MLIRContext::Threading::DISABLED);
}

static TargetRegistry loadRegistry() {
  return TargetRegistry::load({CONFIGS}, llvm::errs())->withFlagsReceiver([](auto) {});
}

TEST_CASE("multithreaded passes give the single-threaded result") {
  std::vector<std::string> devices;
  for (const int i : llvm::seq(1100))
    devices.push_back((i % 2 ? "vulkan[" : "vmvx[") + std::to_string(i) + "]");
  const std::string expected =
      assignDevices(loadRegistry(), devices, MLIRContext::Threading::DISABLED);
  CHECK(StringRef(expected).count("util.initializer") == devices.size());
  CHECK(assignDevices(loadRegistry(), devices, MLIRContext::Threading::ENABLED) == expected);
}

TEST_CASE("concurrent pipelines give the single-threaded result") {
  const TargetRegistry shared = loadRegistry();
  const std::vector<std::string> devices{"host",   "vulkan,vmvx", "snapdragon-8-gen-1", "rv64gc",
                                         "mi300x", "sm_80",       "raspberry-pi-4",     "znver3"};
  std::vector<std::future<std::string>> sharedRegistryResults, privateRegistryResults;
  for (const std::string &device : devices) {
    sharedRegistryResults.push_back(std::async(std::launch::async, assignDevice, shared, device));
    privateRegistryResults.push_back(
        std::async(std::launch::async, [&] { return assignDevice(loadRegistry(), device); }));
  }
  for (size_t i = 0; i < devices.size(); ++i) {
    const std::string expected = assignDevice(loadRegistry(), devices[i]);
    CHECK(StringRef(expected).contains("util.initializer"));
    CHECK(sharedRegistryResults[i].get() == expected);
    CHECK(privateRegistryResults[i].get() == expected);
  }
}
