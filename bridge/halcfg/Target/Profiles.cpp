#include "halcfg/Target/Profiles.h"

#include "halcfg/IR/Dialects.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

namespace mlir::halcfg {

namespace model = ::halcfg;

namespace {

/// Checks attributes by parsing them. Its MLIRContext is created on first use, since most
/// catalogues hold no attribute.
class AttributeChecker {
public:
  /// Returns the first error in the attribute `text`; empty if it is valid.
  std::string findSyntaxError(std::string_view text) {
    const std::scoped_lock lock(mutex);
    auto [entry, isNew] = errorCache.try_emplace(text);
    std::string &message = entry->second;
    if (!isNew)
      return message;
    if (!context) {
      DialectRegistry registry;
      registerDialects(registry);
      context.emplace(registry, MLIRContext::Threading::DISABLED);
      context->allowUnregisteredDialects(); // IREE has many more dialects than the bridge.
    }
    const ScopedDiagnosticHandler recordFirstError(&*context, [&](Diagnostic &diagnostic) {
      if (message.empty())
        message = diagnostic.str();
    });
    size_t length = 0;
    if (parseAttribute(text, &*context, {}, &length) && length != text.size())
      message = "more text follows the attribute";
    return message;
  }

private:
  std::mutex mutex;
  std::optional<MLIRContext> context;
  llvm::StringMap<std::string> errorCache;
};

model::host_cpu detectHostCPU() {
  static const model::host_cpu hostCPU = [] {
    model::host_cpu cpu{llvm::sys::getProcessTriple(), llvm::sys::getHostCPUName().str(), {}};
    for (const auto &[name, isEnabled] : llvm::sys::getHostCPUFeatures())
      cpu.features.push_back((isEnabled ? "+" : "-") + name.str());
    llvm::sort(cpu.features);
    return cpu;
  }();
  return hostCPU;
}

} // namespace

model::services createServices() {
  return {detectHostCPU, [checker = std::make_shared<AttributeChecker>()](std::string_view text) {
            return checker->findSyntaxError(text);
          }};
}

} // namespace mlir::halcfg
