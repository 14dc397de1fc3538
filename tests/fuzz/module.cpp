// Any text can be indexed, and the result of its expansion does not depend on the chunk size.

#include "tools/asm/Expand.h"
#include "tools/asm/ModuleDeviceIndex.h"

#include <halcfg/Target/Profiles.h>

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  using namespace mlir::halcfg;
  static halcfg::library profiles({CONFIGS}, mlir::halcfg::createServices());
  const llvm::StringRef text(data, size);
  indexModuleDevices(text);

  const auto expand = [&](std::size_t chunkSize) -> std::optional<std::string> {
    llvm::StringRef rest = text;
    const auto read = [&](llvm::MutableArrayRef<char> buffer) {
      const llvm::StringRef chunk = rest.take_front(std::min(chunkSize, buffer.size()));
      llvm::copy(chunk, buffer.begin());
      rest = rest.drop_front(chunk.size());
      return chunk.size();
    };
    std::string result;
    llvm::raw_string_ostream out(result);
    const auto flags = expandModule("input", read, profiles, /*hasFlagsFile=*/true, out);
    if (!flags && to_string(flags.errors()).empty())
      std::abort();
    return flags ? std::optional(result) : std::nullopt;
  };
  if (expand(size) != expand(1))
    std::abort();
  return 0;
}
