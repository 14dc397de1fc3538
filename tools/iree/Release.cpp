#include "tools/iree/Release.h"

#include "tools/iree/Compiler.h"

#include "halcfg/impl/plan/unsound_passes.hpp"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

#include <mutex>

using namespace llvm;

namespace mlir::halcfg {

static constexpr unsigned kQueryTimeoutSeconds = 60;

static std::optional<model::iree_release> parseRelease(StringRef version) {
  return model::iree_release::parse(version.split(' ').first);
}

std::string queryCompilerVersion(const std::string &compiler) {
  static std::mutex mutex;
  static StringMap<std::string> versionByPath;
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = versionByPath.try_emplace(compiler);
  if (isNew) {
    const ProgramResult result = runProgram(
        {.command = {compiler, "--version"}, .deadline = makeDeadline(kQueryTimeoutSeconds)});
    if (const StringRef version = parseCompilerVersion(result.output); parseRelease(version))
      entry->second = version;
  }
  return entry->second;
}

model::release_choice queryCompilerRelease(StringRef requestedPath) {
  const Result<std::string> compiler = findCompiler(requestedPath);
  if (!compiler)
    return {.errors = requestedPath.empty() ? model::diagnostics() : compiler.errors()};
  return {parseRelease(queryCompilerVersion(*compiler)).value_or(model::iree_release()),
          "the release of " + *compiler};
}

Result<> verifyRelease(model::library &profiles, StringRef compiler) {
  const model::release_choice &expected = profiles.release();
  const model::iree_release actual = queryCompilerRelease(compiler).release;
  if (!expected.errors.empty() || actual == model::iree_release() || actual == expected.release)
    return expected.errors;
  return model::diagnostic{expected.where,
                           formatv("the targets are for IREE {0}, {1}, but {2} is {3}",
                                   to_string(expected.release), expected.reason, compiler,
                                   to_string(actual)),
                           "choose the other release, or give its compiler with --iree-compile"};
}

Result<> verifyPassesExist(const model::value &options, model::iree_release release,
                           const model::catalogue &profiles) {
  const model::value &pipeline = options[model::pipeline_option];
  for (const std::string_view name : model::split_pipeline_words(pipeline.text))
    if (const model::option *pass = profiles.options()->passes.find(name);
        pass && !pass->is_in(release))
      return model::diagnostic{
          pipeline.where,
          formatv("IREE {0} has no pass {1}, and would ignore the whole pipeline",
                  to_string(release), name),
          release < pass->from
              ? "use IREE " + to_string(pass->from) + " or later"
              : profiles.get_release_history(model::former_words).replacements[name].text};
  return {};
}

ProgramResult assignDevicesToEmptyModule(const std::string &compiler,
                                         const std::vector<std::string> &flags) {
  std::vector<std::string> command{compiler, "-"};
  append_range(command, flags);
  append_values(command, "--compile-to=preprocessing", "-o", "-");
  return runProgram({.command = command, .deadline = makeDeadline(kQueryTimeoutSeconds)});
}

Result<> diagnoseNewerRelease(model::library &profiles, const std::string &compiler,
                              const std::vector<std::string> &deviceFlags) {
  const model::strings &knownReleases =
      profiles.get_release_history(model::compiler_releases).known_releases;
  const model::iree_release release = queryCompilerRelease(compiler).release;
  if (knownReleases.empty() || release <= model::iree_release::parse(knownReleases.back()) ||
      assignDevicesToEmptyModule(compiler, deviceFlags).status <= 0)
    return {};
  return makeError("IREE " + to_string(release) + " rejects the target, and is newer than " +
                   "halcfg knows; upgrade halcfg, or use IREE " + knownReleases.back());
}

} // namespace mlir::halcfg
