#include "tools/compile/execute/StaticLibrary.h"

#include "tools/iree/Messages.h"
#include "tools/support/InputFile.h"
#include "tools/support/OutputFile.h"
#include "tools/support/Overwrites.h"
#include "tools/support/Subprocess.h"

#include "halcfg/impl/resolve/cpu/static_object.hpp"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace mlir::halcfg {

StaticLibraryFiles::StaticLibraryFiles(const model::program &program, StringRef objectOverride)
    : hasObjectOverride(!objectOverride.empty()) {
  for (const model::device *executable : get_leaf_devices(get_devices(program))) {
    StringRef object = get_static_object_path(*executable);
    if (!object.empty() && hasObjectOverride)
      object = objectOverride;
    if (object.consume_back(".o") && !is_contained(stems, object))
      stems.emplace_back(object);
  }
}

std::vector<std::string> StaticLibraryFiles::getPaths() const {
  std::vector<std::string> paths;
  for (const std::string &stem : stems)
    append_values(paths, stem + ".o", stem + ".h");
  return paths;
}

/// Whether `path` has a directory entry, even if that is a dangling symbolic link.
static bool hasDirectoryEntry(const std::string &path) {
  return sys::fs::exists(path) || sys::fs::is_symlink_file(path);
}

static bool resolvesInWorkingDirectory(const std::string &path) {
  std::error_code error;
  const std::filesystem::path relative =
      std::filesystem::relative(std::filesystem::absolute(path, error), error);
  return !error && !relative.empty() && *relative.begin() != "..";
}

Result<> StaticLibraryFiles::verifyOutputs(ArrayRef<std::string> otherOutputs,
                                           ArrayRef<std::string> inputs) const {
  if (stems.empty() && hasObjectOverride)
    return makeUsageError("--object names the file NAME.o of a static build");
  std::vector<std::string> outputs = getPaths();
  append_range(outputs, otherOutputs);
  RETURN_IF_ERROR(verifyNoOverwrite(outputs, inputs));

  // A profile cannot contain an absolute path, so such a path is halcfg's own or the user's.
  for (const std::string &path : getPaths())
    if (!hasObjectOverride && sys::path::is_relative(path) && !resolvesInWorkingDirectory(path))
      return makeFileError(path,
                           "a symbolic link leads this output of the profile's static build "
                           "out of the working directory",
                           "name the object file with --object");
  const auto makeOverwriteError = [](const std::string &path) {
    return makeFileError(path,
                         "this file is not part of a static library that IREE generated, so "
                         "halcfg will not replace it",
                         "move it, or name another object file with --object");
  };
  for (const std::string &stem : stems) {
    const std::string object = stem + ".o", header = stem + ".h";
    const std::string queryFunction = parseLibraryQueryFunction(readRegularFile(header));
    if (hasDirectoryEntry(header) && queryFunction.empty())
      return makeOverwriteError(header);
    if (hasDirectoryEntry(object) && !hasObjectOverride &&
        (queryFunction.empty() || !readRegularFile(object).contains(queryFunction)))
      return makeOverwriteError(object);
  }
  return {};
}

Result<> StaticLibraryFiles::runWithRollback(function_ref<Result<>()> compile) const {
  std::vector<OutputFile> backups;
  std::vector<std::string> newPaths;
  for (const std::string &path : getPaths()) {
    if (!hasDirectoryEntry(path))
      newPaths.push_back(path);
    if (!sys::fs::is_regular_file(path))
      continue;
    ASSIGN_OR_RETURN(OutputFile backup, OutputFile::open(path));
    RETURN_IF_ERROR(backups.emplace_back(std::move(backup)).copyFrom(path));
  }
  const InterruptGuard guard;
  Result<> result = compile();
  if (result)
    return result;
  for (OutputFile &backup : backups)
    result = joinResults(result, backup.commit());
  for (const std::string &path : newPaths)
    std::ignore = sys::fs::remove(path);
  return result;
}

} // namespace mlir::halcfg
