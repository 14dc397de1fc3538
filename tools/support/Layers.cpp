#include "tools/support/Layers.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

/// Returns a path relative to the executable, so that an installation is relocatable. In a build
/// tree the directory is a link to the sources, so that editing a profile needs no rebuild.
static std::string getShippedProfileDirectory(const char *argv0) {
  const std::string program =
      sys::fs::getMainExecutable(argv0, reinterpret_cast<void *>(&getShippedProfileDirectory));
  SmallString<128> path = sys::path::parent_path(sys::path::parent_path(program));
  sys::path::append(path, "share", "halcfg");
  // Messages should name the source file, not the link.
  SmallString<128> realPath;
  return std::string(sys::fs::real_path(path, realPath) ? path : realPath);
}

std::vector<std::string> mlir::halcfg::getLayers(const char *argv0, ArrayRef<std::string> configs) {
  std::vector<std::string> layers{getShippedProfileDirectory(argv0)};
  const std::string searchPath = sys::Process::GetEnv("HALCFG_PATH").value_or("");
  // An empty entry is skipped; unlike in PATH, it does not mean the working directory.
  for (StringRef entry : split(searchPath, sys::EnvPathSeparator))
    if (!entry.empty())
      layers.emplace_back(entry);
  append_range(layers, configs);
  return layers;
}
