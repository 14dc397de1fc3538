#include "tools/compile/Dependencies.h"

#include "tools/iree/FlagNames.h"
#include "tools/iree/IREEIRNames.h"
#include "tools/support/InputFile.h"
#include "tools/support/OutputFile.h"
#include "tools/support/Overwrites.h"

#include "halcfg/impl/emit/arguments.hpp"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <set>

using namespace llvm;

namespace mlir::halcfg {

Dependencies Dependencies::find(const std::string &modelPath, const Arguments &arguments,
                                const model::known_options &knownOptions) {
  Dependencies result{.isComplete = !sys::Process::GetEnv("IREE_LOAD_PLUGINS")};
  result.addMLIRFile(modelPath);
  for (const Argument &argument : arguments)
    result.addArgument(argument, knownOptions);
  return result;
}

void Dependencies::addProgram(const model::program &program) {
  for (const std::string &path : get_option_input_paths(program))
    addFile(path);
}

void Dependencies::addFile(const std::string &path) {
  if (path == "-" || !sys::fs::is_regular_file(path))
    isComplete = false;
  else if (!is_contained(files, path))
    files.push_back(path);
}

void Dependencies::addMLIRFile(const std::string &path) {
  addFile(path);
  if (!isComplete)
    return;
  const Result<Buffer> file = readFile(path, /*isNullTerminated=*/false);
  isComplete = file && none_of(iree::kFileReferences,
                               [&](StringRef name) { return (*file)->getBuffer().contains(name); });
}

void Dependencies::addArgument(const Argument &argument, const model::known_options &knownOptions) {
  const StringRef name = argument.name, value = argument.value;
  if (iree::isArchiveOutputFlag(name) ||
      is_contained({"compile-from", "compile-to", "output-format"}, name))
    return;
  const model::option *option = argument.findOption(knownOptions);
  if (!option) // An unknown flag names no file only if its value is a boolean or a number.
    isComplete &= !name.empty() &&
                  (is_contained({"true", "false"}, value) || all_of(value, model::text::is_digit));
  else if (!option->forbidden_reason.empty())
    isComplete = false;
  else if (option->names_spec())
    addMLIRFile(std::string(option->extract_path(value)));
  else if (option->names_file())
    addFile(std::string(option->extract_path(value)));
  else if (option->argument == model::option::argument_kind::pipeline)
    isComplete &= !value.contains('{'); // Any option of a pass may be a path.
}

/// Returns `path` escaped for Make and Ninja.
static std::string escapeForMake(StringRef path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#' || c == '$')
      escaped += c == '$' ? '$' : '\\';
    escaped += c;
  }
  return escaped;
}

/// Returns the files that change when `compiler` is replaced by another release.
static std::vector<std::string> getCompilerFiles(const std::string &compiler) {
  std::vector<std::string> paths{compiler};
  // Retargeting a symbolic link to an older file changes only the mtime of the link's directory.
  if (sys::fs::is_symlink_file(compiler))
    paths.emplace_back(sys::path::parent_path(compiler));
  if (SmallString<128> realPath; !sys::fs::real_path(compiler, realPath))
    for (const char *library : {"/libIREECompiler.so", "/../lib/libIREECompiler.so"})
      paths.push_back((sys::path::parent_path(realPath) + library).str());
  return paths;
}

Result<> writeDepfile(const CompileJob &job, const DepfileRule &rule, model::library &profiles) {
  std::vector<std::string> profileFiles;
  for (const auto *files :
       {&profiles.get_catalogue().data_files(), &profiles.get_catalogue().files()})
    for (const auto &file : *files)
      profileFiles.push_back(file->path());
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> inputs;
  inputs.insert_range(rule.dependencies.files);
  inputs.insert_range(findReferencedFiles(job.arguments));
  for (const std::string &path : job.otherInputs)
    if (sys::fs::is_regular_file(path) && !is_contained(profileFiles, path))
      inputs.insert(path);
  inputs.insert_range(getCompilerFiles(rule.compiler));
  inputs.insert_range(profileFiles);

  // A prerequisite that is missing and has an empty rule makes the target out of date.
  std::vector<std::string> optionalInputs = rule.byproducts;
  if (!rule.dependencies.isComplete)
    optionalInputs.push_back(rule.target + ".always-rebuild");

  ASSIGN_OR_RETURN(OutputFile depfile, OutputFile::open(job.depfile));
  raw_ostream &os = depfile.getStream();
  os << escapeForMake(rule.target) << ':';
  for (const std::string &path : inputs)
    if (sys::fs::is_regular_file(path) || sys::fs::is_directory(path))
      os << " \\\n  " << escapeForMake(path);
  for (const std::string &path : optionalInputs)
    os << " \\\n  " << escapeForMake(path);
  os << '\n';
  for (const std::string &path : optionalInputs)
    os << escapeForMake(path) << ":\n";
  return depfile.commit();
}

} // namespace mlir::halcfg
