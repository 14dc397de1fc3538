// Two registries give one alias two meanings, in one process and at the same time.
//
//   two_registries CONFIGS laptop.toml workstation.toml

#include "halcfg/IR/Dialects.h"
#include "halcfg/IR/HALAttrs.h"
#include "halcfg/Target/TargetRegistry.h"

#include <future>

using namespace mlir;
using namespace mlir::halcfg;

/// The runtime device that "accelerator" names with `site` over the shipped profiles; empty after
/// an error.
static std::string findAccelerator(const std::string &shipped, const std::string &site) {
  FailureOr<TargetRegistry> registry = TargetRegistry::load({shipped, site}, llvm::errs());
  if (failed(registry))
    return {};

  DialectRegistry dialects;
  registerDialects(dialects);
  MLIRContext context(dialects);
  context.loadDialect<HALDialect>();
  Attribute device =
      registry->resolveAlias("accelerator", UnknownLoc::get(&context)).value_or(nullptr);
  auto target = dyn_cast_if_present<DeviceTargetAttr>(device);
  return target ? target.getDeviceID().str() : "";
}

int main(int argc, char **argv) {
  if (argc != 4) {
    llvm::errs() << "usage: two_registries CONFIGS FIRST.toml SECOND.toml\n";
    return 2;
  }
  auto pending = std::async(std::launch::async, findAccelerator, argv[1], argv[2]);
  std::string second = findAccelerator(argv[1], argv[3]);
  std::string first = pending.get();
  llvm::outs() << "accelerator is \"" << first << "\" in one registry and \"" << second
               << "\" in the other\n";
  return first.empty() || second.empty() || first == second ? 1 : 0;
}
