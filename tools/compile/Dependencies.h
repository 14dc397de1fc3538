#ifndef HALCFG_TOOLS_COMPILE_DEPENDENCIES_H
#define HALCFG_TOOLS_COMPILE_DEPENDENCIES_H

#include "tools/compile/Compile.h"

#include "halcfg/impl/resolve/program.hpp"

#include <string>
#include <vector>

namespace mlir::halcfg {

/// The files whose contents determine IREE's result.
struct Dependencies {
  /// The paths of regular files.
  std::vector<std::string> files = {};
  /// False if IREE may read files that are not in `files`, so that no result is ever up to date.
  bool isComplete = true;

  /// Returns the file `modelPath`, and the files that IREE reads because of `arguments`.
  static Dependencies find(const std::string &modelPath, const Arguments &arguments,
                           const model::known_options &knownOptions);

  /// Adds the files that the options of `program` name.
  void addProgram(const model::program &program);

private:
  void addFile(const std::string &path);
  void addMLIRFile(const std::string &path);
  void addArgument(const Argument &argument, const model::known_options &knownOptions);
};

/// One rule for Make or Ninja.
struct DepfileRule {
  std::string target;
  Dependencies dependencies;
  /// The path of `iree-compile`.
  std::string compiler;
  /// The outputs other than `target`. The rule runs again if one of them is deleted or modified.
  std::vector<std::string> byproducts = {};
};

/// Writes `rule` to `job.depfile`. The target also depends on every profile file, since an edit to
/// any may shadow a name in an earlier one. With incomplete dependencies, it is always out of date.
Result<> writeDepfile(const CompileJob &job, const DepfileRule &rule, model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_DEPENDENCIES_H
