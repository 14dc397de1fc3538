#include "tools/compile/SmokeTests.h"
#include "tools/halcfg/Command.h"
#include "tools/iree/Compiler.h"
#include "tools/iree/Release.h"
#include "tools/support/PathSet.h"

#include "halcfg/check.hpp"
#include "llvm/ADT/DenseSet.h"

namespace mlir::halcfg {
namespace {

class CheckCommand final : public Command {
public:
  CheckCommand()
      : Command("check", "Validate the given profiles, or all",
                "  halcfg check my.toml\n"
                "  halcfg check --iree my.toml\n",
                VersionDetection::Lazy) {}

private:
  Result<> run() override {
    if (withIREE)
      versionDetection = VersionDetection::Eager;
    model::library &library = loadProfiles(getLayersWithPaths());
    const model::catalogue &profiles = library.get_catalogue();
    const PathSet selectedPaths(paths);
    llvm::DenseSet<const model::source_file *> files;
    for (const auto &file : profiles.files())
      if (paths.empty() || selectedPaths.contains(file->path()))
        files.insert(file.get());
    const auto isSelected = [&](const model::definition &definition) {
      return files.contains(definition.where().file.get());
    };
    if (files.empty() && profiles.errors().empty())
      return makeError("found no *.toml file to check");

    std::vector<SmokeTest> smokeTests;
    const auto addDevice = [&](const model::device &device) {
      if (!withIREE)
        return;
      // Shipped profiles were validated for the newest IREE; skip those that this one lacks.
      if (const auto resolved =
              profiles.is_shipped(device.where) ? resolve(profiles, device.name) : device)
        smokeTests.push_back({device.name, program_of(*resolved)});
    };
    const auto addMachine = [&](const model::definition &definition,
                                const model::program &machine) {
      if (withIREE)
        smokeTests.push_back({definition.name(), machine});
    };
    model::diagnostics errors = model::check(profiles, isSelected, addDevice, addMachine);
    if (withIREE && errors.empty()) {
      ASSIGN_OR_RETURN(const std::string compiler, findCompiler(compilerPath));
      RETURN_IF_ERROR(verifyRelease(library, compiler));
      size_t finishedCount = 0;
      errors = runSmokeTests(smokeTests, library, compiler, [&](const SmokeTestResult &result) {
        llvm::errs() << '[' << ++finishedCount << '/' << smokeTests.size() << "] "
                     << result.test.name << (result.hasPassed ? ": ok" : ": FAILED")
                     << (result.skipPatterns.empty() ? "" : ", skipped ")
                     << model::text::join(result.skipPatterns, ", ") << '\n';
      });
    }

    const size_t tableCount = llvm::count_if(profiles.definitions(), isSelected);
    if (format == Format::JSON) {
      printJSON(
          llvm::json::Object{{"ok", errors.empty()}, {"tables", tableCount}, {"errors", errors}});
      return toAnswerResult(errors.empty());
    }
    if (errors.empty())
      llvm::outs() << "ok: " << tableCount << (tableCount == 1 ? " table in " : " tables in ")
                   << files.size() << (files.size() == 1 ? " file\n" : " files\n");
    return errors;
  }

  /// Returns the layers, followed by each of `paths` that no earlier layer contains.
  std::vector<std::string> getLayersWithPaths() const {
    std::vector<std::string> layers = getLayers();
    PathSet layerFiles(layers);
    for (const std::string &path : paths) {
      if (!layerFiles.contains(path))
        layers.push_back(path);
      layerFiles.add(path);
    }
    return layers;
  }

  ListOption<std::string> paths{this, cl::Positional, cl::desc("[file or directory]...")};
  Option<bool> withIREE{this, "iree",
                        cl::desc("Also compile trial kernels for each profile with IREE")};
  FormatOption format{this};
} command;

} // namespace
} // namespace mlir::halcfg
