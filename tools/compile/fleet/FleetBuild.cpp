#include "tools/compile/fleet/FleetBuild.h"

#include "tools/compile/Dependencies.h"
#include "tools/compile/execute/CompileModule.h"
#include "tools/compile/execute/InputModule.h"
#include "tools/compile/fleet/Archives.h"
#include "tools/compile/fleet/Manifest.h"
#include "tools/iree/FlagNames.h"
#include "tools/iree/Release.h"
#include "tools/support/FileGuards.h"
#include "tools/support/InputFile.h"
#include "tools/support/Overwrites.h"
#include "tools/vmfb/Requirements.h"

#include "halcfg/impl/emit/arguments.hpp"
#include "halcfg/impl/plan/variant_plan.hpp"
#include "halcfg/to_toml.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

#include <atomic>
#include <deque>

using namespace llvm;

namespace mlir::halcfg {
namespace {

/// Hashes the inputs of a module.
class Fingerprint {
public:
  void addText(StringRef text) {
    hash.update(std::to_string(text.size()) + ':');
    hash.update(text);
  }

  /// Returns false if the file cannot be read.
  bool addFile(const std::string &path) {
    BLAKE3 contentHash;
    const bool isRead = readFileChunks(path, [&](StringRef chunk) -> Result<> {
                          contentHash.update(chunk);
                          return {};
                        }).has_value();
    hash.update(contentHash.final());
    return isRead;
  }

  std::string getDigest() { return toHex(hash.final(), /*LowerCase=*/true); }

private:
  BLAKE3 hash;
};

model::diagnostic makeOverwriteError(const std::string &path, const std::string &reason) {
  return makeFileError(path, reason + ", so halcfg will not replace it",
                       "move or delete it, or choose another directory");
}

/// halcfg writes only regular files to a fleet's directory, so anything else there is the user's.
Result<> verifyIsReplaceable(const std::string &path) {
  if (sys::fs::is_symlink_file(path))
    return makeOverwriteError(path, "this is a symbolic link");
  if (isNonRegularFile(path))
    return makeOverwriteError(path, "this is not a regular file");
  return {};
}

/// The build of one module of the fleet.
struct Task {
  const model::fleet::module_plan &plan;
  std::string name, path;
  Manifest::File file = {};
  /// std::nullopt if the existing file is up to date.
  std::optional<OutputFile> output = {};
  CapturedOutput capturedOutput = {};
  model::diagnostics errors = {};
};

class FleetBuild {
public:
  FleetBuild(const CompileJob &job, const model::fleet &fleet, model::library &profiles,
             const Compiler &compiler)
      : job(job), fleet(fleet), profiles(profiles), compiler(compiler) {
    for (const model::fleet::module_plan &module : fleet.modules)
      tasks.push_back({module, getModuleFileName(module), getPath(getModuleFileName(module))});
  }

  Result<> buildAll() {
    RETURN_IF_ERROR(verifyFiles());
    ASSIGN_OR_RETURN(previousManifest, Manifest::read(getPath(Manifest::kFileName), fleet.name));
    // A pipe can be read only once.
    if (job.input == "-" || isNonRegularFile(job.input)) {
      ASSIGN_OR_RETURN(pipeCopy, copyInput(job.input));
    }
    const std::string modelPath = pipeCopy ? pipeCopy->getPath().str() : job.input;
    recordInputs(modelPath);

    DefaultThreadPool pool(hardware_concurrency(getMaxConcurrentCompilers(modelPath)));
    for (Task &task : tasks)
      pool.async([&] { runTask(task); });
    pool.wait();
    RETURN_IF_ERROR(collectMessages());
    if (compiler.options.isDryRun)
      return makeError("this is a dry run", ErrorKind::DryRunEnd);
    RETURN_IF_ERROR(joinResults(changeDetector.verifyUnchanged(), archives.verifyIdentical()));
    return commitOutputs();
  }

private:
  std::string getPath(StringRef name) const {
    return (StringRef(job.output).rtrim('/') + "/" + name).str();
  }
  size_t getIndex(const Task &task) const { return &task.plan - fleet.modules.data(); }

  Result<> verifyFiles() const {
    std::vector<std::string> outputs{getPath(Manifest::kFileName), job.depfile};
    std::vector<std::string> inputs = job.otherInputs;
    append_range(inputs, findReferencedFiles(job.arguments));
    append_values(inputs, job.input, compiler.getProgram());
    for (const Task &task : tasks) {
      outputs.push_back(task.path);
      append_range(inputs, get_option_input_paths(task.plan.compiled));
    }
    RETURN_IF_ERROR(verifyNoOverwrite(outputs, inputs));
    if (tasks.size() > 1 && arguments.find(iree::kEncoderOutputFlag))
      return makeUsageError("each of the fleet's modules would overwrite the file of --" +
                            Twine(iree::kEncoderOutputFlag));
    return verifyIsReplaceable(getPath(Manifest::kFileName));
  }

  /// Finds the files that all modules depend on and hashes them. Every input and output is watched
  /// from before it is hashed, so a committed hash always describes what IREE has read.
  void recordInputs(const std::string &modelPath) {
    changeDetector.watchFile(modelPath);
    changeDetector.watchFile(getPath(Manifest::kFileName));
    dependencies = Dependencies::find(modelPath, arguments, *profiles.options());
    for (const std::string &path : dependencies.files)
      changeDetector.watchFile(path);
    for (const Task &task : tasks) {
      changeDetector.watchFile(task.path);
      for (const std::string &path : get_option_input_paths(task.plan.compiled))
        if (sys::fs::is_regular_file(path))
          changeDetector.watchFile(path);
    }

    // A module that is not rebuilt would not write its archive.
    const auto writesArchive = [](const Argument &argument) {
      return iree::isArchiveOutputFlag(argument.name);
    };
    if (!dependencies.isComplete || compilerVersion.empty() || any_of(arguments, writesArchive))
      return;
    Fingerprint hash;
    hash.addText(HALCFG_VERSION);
    hash.addText(compilerVersion);
    for (const std::string &word : concat<const std::string>(ArrayRef(job.input), job.arguments))
      hash.addText(word);
    if (all_of(dependencies.files, [&](const std::string &path) { return hash.addFile(path); }))
      commonFingerprint = hash;
  }

  /// Returns an empty string unless all inputs of `program` are known.
  std::string hashInputs(const model::program &program) const {
    Dependencies optionDependencies;
    optionDependencies.addProgram(program);
    if (!commonFingerprint || !optionDependencies.isComplete)
      return {};
    Fingerprint fingerprint = *commonFingerprint;
    fingerprint.addText(to_toml(program, "module"));
    if (const Result<model::variant_plan> plan = model::variant_plan::create(program))
      for (const model::variant_plan::entry &entry : plan->entries())
        fingerprint.addText(describe_conditions(entry.variant) + to_toml(entry.variant.compiled));
    for (const std::string &path : optionDependencies.files)
      if (!fingerprint.addFile(path))
        return {};
    return fingerprint.getDigest();
  }

  void runTask(Task &task) {
    if (hasFailed || InterruptGuard::isInterrupted())
      return;
    task.file = {getSHA256(task.path), hashInputs(task.plan.compiled)};
    const auto previous = previousManifest.files.find(task.name);
    const bool isUnmodified = previous != previousManifest.files.end() &&
                              !task.file.sha256.empty() &&
                              previous->second.sha256 == task.file.sha256;
    const bool isUpToDate = isUnmodified && !task.file.inputHash.empty() &&
                            previous->second.inputHash == task.file.inputHash;
    const Result<> result = isUpToDate ? Result<>() : buildModule(task, isUnmodified);
    if (failedWith(result, ErrorKind::DryRunEnd))
      return;
    recordErrors(task, result.errors());
    const std::scoped_lock lock(progressMutex);
    if (job.onProgress && !InterruptGuard::isInterrupted())
      job.onProgress(formatv("[{0}/{1}] {2}: {3}", ++finishedCount, tasks.size(), task.name,
                             isUpToDate            ? "up to date"
                             : task.errors.empty() ? "built"
                                                   : "FAILED")
                         .str());
  }

  void recordErrors(Task &task, const model::diagnostics &errors) {
    if (errors.empty())
      return;
    hasFailed = true;
    task.errors.add(
        {{},
         "cannot build " + task.name + ", for " + join(fleet.get_members(getIndex(task)), ", ")});
    // IREE's exit status adds nothing to its messages, and no task sets halcfg's exit status.
    for (model::diagnostic error : errors)
      if (getErrorKind(error) != ErrorKind::CompilerFailure) {
        error.code = {};
        task.errors.add(std::move(error));
      }
  }

  /// `isUnmodified` is whether the existing file has the checksum in the previous manifest.
  Result<> buildModule(Task &task, bool isUnmodified) {
    RETURN_IF_ERROR(verifyIsReplaceable(task.path));
    ASSIGN_OR_RETURN(const Arguments taskArguments, archives.redirectOutputs(arguments));
    ASSIGN_OR_RETURN(OutputFile output, OutputFile::open(task.path));
    const std::string stagingPath = task.output.emplace(std::move(output)).getPath().str();
    RETURN_IF_ERROR(compileModule({.input = job.input,
                                   .output = stagingPath,
                                   .program = &task.plan.compiled,
                                   .arguments = taskArguments,
                                   .pipeCopy = pipeCopy},
                                  profiles, compiler.withCapturedOutput(task.capturedOutput)));

    const std::string previousSHA256 = std::exchange(task.file.sha256, getSHA256(stagingPath));
    if (!isUnmodified && sys::fs::exists(task.path) && previousSHA256 != task.file.sha256)
      return makeOverwriteError(task.path, previousManifest.files.contains(task.name)
                                               ? "this file does not have its manifest's checksum"
                                               : "the manifest does not list this file");
    return verifyMembers(task, stagingPath);
  }

  /// Fails if the module has no code for one of its members. That can happen because a variant is
  /// omitted if it cannot store the model's element types.
  Result<> verifyMembers(const Task &task, const std::string &stagingPath) const {
    Result<Module> module = Module::open(stagingPath, profiles);
    if (!module)
      return makeError("a fleet's outputs must be modules, and this is not: " +
                       getErrorMessage(module));
    module->path = task.name;
    model::diagnostics errors;
    for (const model::fleet::member &member : fleet.members) {
      if (member.module != getIndex(task) || member.is_machine ||
          fleet.get_members(member.module).size() == 1)
        continue;
      const model::fit fit = fits(*module, member.hardware, /*isMachine=*/false, profiles);
      if (fit.verdict() == model::fit::answer::no)
        errors.add({{},
                    "the model has no code that runs on " + model::text::quote(member.name) + ": " +
                        fit.obstacles[0].message,
                    "compile for that device alone to see why, or remove it from the fleet"});
    }
    return errors;
  }

  /// Returns the profile names of the variants that have load conditions in the task's module.
  std::set<std::string> listVariants(const Task &task) const {
    std::set<std::string> names;
    if (const auto module =
            Module::open(task.output ? task.output->getPath().str() : task.path, profiles))
      for (const Module::Device &device : module->devices)
        for (const Module::Variant &variant : device.variants)
          if (!variant.profileName.empty())
            names.insert(variant.profileName);
    return names;
  }

  Result<> collectMessages() const {
    model::diagnostics errors;
    for (const Task &task : tasks) {
      compiler.getCapturedOutput().append(task.capturedOutput);
      errors.add(task.errors);
    }
    if (InterruptGuard::isInterrupted())
      return makeError("interrupted");
    return errors;
  }

  /// Every file is written before any is replaced, and the manifest is replaced last.
  Result<> commitOutputs() {
    Manifest manifest{.arguments = job.arguments};
    DepfileRule rule{getPath(Manifest::kFileName), dependencies, compiler.getProgram()};
    if (pipeCopy)
      std::erase(rule.dependencies.files, pipeCopy->getPath());
    for (const Task &task : tasks) {
      manifest.files[task.name] = task.file;
      manifest.files[task.name].variants = listVariants(task);
      rule.dependencies.addProgram(task.plan.compiled);
      rule.byproducts.push_back(task.path);
    }
    ASSIGN_OR_RETURN(OutputFile manifestFile, OutputFile::open(getPath(Manifest::kFileName)));
    RETURN_IF_ERROR(
        manifest.write(fleet, profiles.get_catalogue(), compilerVersion, manifestFile.getStream()));
    RETURN_IF_ERROR(manifestFile.flush());
    RETURN_IF_ERROR(archives.commit());
    if (!job.depfile.empty())
      RETURN_IF_ERROR(writeDepfile(job, rule, profiles));
    for (Task &task : tasks)
      if (task.output)
        RETURN_IF_ERROR(task.output->commit());
    // A module that the fleet no longer needs is removed, unless it has been modified.
    for (const auto &[name, file] : previousManifest.files)
      if (!manifest.files.contains(name) && !file.sha256.empty() &&
          !sys::fs::is_symlink_file(getPath(name)) && getSHA256(getPath(name)) == file.sha256)
        std::ignore = sys::fs::remove(getPath(name));
    return manifestFile.commit();
  }

  const CompileJob &job;
  const model::fleet &fleet;
  model::library &profiles;
  const Compiler &compiler;
  const Arguments arguments = job.arguments;
  const std::string compilerVersion = queryCompilerVersion(compiler.getProgram());

  Manifest previousManifest;
  /// The copy of a model that comes from a pipe; null for a regular file.
  TemporaryFile pipeCopy;
  /// The dependencies that all modules share.
  Dependencies dependencies;
  /// The hash of the inputs that all modules share, if all of them are known.
  std::optional<Fingerprint> commonFingerprint;
  FileChangeDetector changeDetector;
  ArchiveOutputs archives;
  std::deque<Task> tasks;
  std::atomic<bool> hasFailed = false;

  std::mutex progressMutex;
  size_t finishedCount = 0;
};

} // namespace

Result<> compileFleet(const CompileJob &job, const model::fleet &fleet, model::library &profiles,
                      const Compiler &compiler) {
  if (job.output == "-" || (sys::fs::exists(job.output) && !sys::fs::is_directory(job.output)))
    return makeUsageError("a fleet has several modules, so -o must name a directory");
  if (!job.staticObject.empty())
    return makeUsageError("--object is for a static build, not for a fleet");

  const InterruptGuard guard;
  return runInLockedDirectory(
      job.output, [&] { return FleetBuild(job, fleet, profiles, compiler).buildAll(); });
}

} // namespace mlir::halcfg
