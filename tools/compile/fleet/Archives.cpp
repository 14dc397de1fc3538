#include "tools/compile/fleet/Archives.h"

#include "tools/compile/fleet/Manifest.h"
#include "tools/iree/FlagNames.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace mlir::halcfg {

Result<Arguments> ArchiveOutputs::redirectOutputs(Arguments arguments) {
  const std::scoped_lock lock(mutex);
  for (Argument &argument : arguments) {
    const StringRef name = argument.name, value = argument.value;
    if (!iree::isArchiveOutputFlag(name) || value.empty())
      continue;
    const bool hasScope = value.contains('=') && !name.contains("splat");
    const std::string path = (hasScope ? value.split('=').second : value).str();
    if (OutputFile::isStream(path))
      return makeUsageError("in a fleet's build, --" + name + " must name a regular file");
    ASSIGN_OR_RETURN(OutputFile copy, OutputFile::open(path));
    argument.value.replace(value.size() - path.size(), path.size(), copy.getPath());
    copiesByPath[path].push_back(std::move(copy));
  }
  return arguments;
}

Result<> ArchiveOutputs::verifyIdentical() const {
  for (const auto &[path, copies] : copiesByPath)
    if (!all_equal(map_to_vector(copies,
                                 [](const OutputFile &copy) { return getSHA256(copy.getPath()); })))
      return makeFileError(
          path, "the fleet's modules need different parameters, so they cannot share this archive",
          "compile each module by itself with its own archive, or export none");
  return {};
}

Result<> ArchiveOutputs::commit() {
  for (auto &[path, copies] : copiesByPath)
    // IREE writes nothing for a model without parameters.
    if (uint64_t size = 0; !sys::fs::file_size(copies[0].getPath(), size) && size != 0)
      RETURN_IF_ERROR(copies[0].commit());
  return {};
}

} // namespace mlir::halcfg
