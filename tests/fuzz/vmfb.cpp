// Each command that takes a .vmfb gets a module or a diagnostic from any bytes.

#include "tools/describe/Modules.h"
#include "tools/vmfb/Requirements.h"

using namespace mlir::halcfg;

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  static model::library profiles(model::library({CONFIGS}).all());
  static const std::vector hosts{
      *resolve_program(profiles, {"znver3"}), *resolve_program(profiles, {"mali-g715"}),
      *resolve_program(profiles, {"a100"}), *resolve_program(profiles, {"mi300x"})};
  const auto module =
      Module::read(llvm::MemoryBuffer::getMemBufferCopy({data, size}, "input"), profiles);
  if (!module) {
    if (to_string(module.errors()).empty())
      std::abort();
    return 0;
  }
  for (const model::program &host : hosts)
    fits(*module, host, /*isMachine=*/false, profiles);
  std::ignore = getOnlyDevice(*module, profiles);
  module->getImportedDevices();
  // The search for the nearest profile is slow, so most inputs skip it.
  if (size % 16 == 0)
    llvm::nulls() << llvm::json::Value(describeAsJSON(*module, profiles))
                  << describeAsText(*module, profiles);
  return 0;
}
