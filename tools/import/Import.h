#ifndef HALCFG_TOOLS_IMPORT_IMPORT_H
#define HALCFG_TOOLS_IMPORT_IMPORT_H

#include "tools/import/ProfileWriter.h"

namespace mlir::halcfg {

/// Adds to `writer`, as `name`, the devices in the file at `path`: `/proc/cpuinfo`, the output of
/// `iree-cpuinfo`, Vulkan Profiles JSON, an `iree-compile` command, MLIR with targets, or a
/// `.vmfb`. `vulkanProfile` selects one profile of a JSON file. `compiler` is passed to
/// `findCompiler`.
///
///     importFile("vulkaninfo.json", "", "", "my-gpu", writer);
Result<> importFile(const std::string &path, llvm::StringRef vulkanProfile,
                    llvm::StringRef compiler, const std::string &name, ProfileWriter &writer);

/// Like `importFile`, for the `words` of an `iree-compile` command or for only its flags.
///
///     importFlags({"--iree-hal-target-device=cuda"}, "", "my-gpu", writer);
Result<> importFlags(const std::vector<std::string> &words, llvm::StringRef compiler,
                     const std::string &name, ProfileWriter &writer);

/// Adds profiles of this machine's CPU and GPUs, and the machine `name` that has them. A vendor's
/// tool that fails or exceeds `timeoutSeconds` gives a warning. A timeout of 0 means no limit.
Result<> detectHardware(const std::string &name, unsigned timeoutSeconds, ProfileWriter &writer);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_IMPORT_H
