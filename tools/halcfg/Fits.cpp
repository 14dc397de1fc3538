#include "tools/describe/Compatibility.h"
#include "tools/halcfg/Command.h"
#include "tools/vmfb/Module.h"

namespace mlir::halcfg {
namespace {

class FitsCommand final : public Command {
public:
  FitsCommand()
      : Command("fits", "Say whether code built for A runs on each B, and why not",
                "  halcfg fits model.vmfb raspberry-pi-4\n"
                "  halcfg fits x86-64-fat znver3 haswell\n") {}

private:
  using Host = CompatibilityReport::Host;

  Result<> run() override {
    model::library &profiles = loadProfiles();
    const ChecksumPolicy checksums = verifiesChecksums == cl::BOU_TRUE ? ChecksumPolicy::Require
                                     : verifiesChecksums == cl::BOU_FALSE
                                         ? ChecksumPolicy::Skip
                                         : ChecksumPolicy::VerifyIfPresent;
    ASSIGN_OR_RETURN(report, checkCompatibility(codeName, hostNames, checksums, profiles));
    const bool allFit =
        llvm::all_of(report.hosts, [](const Host &host) { return static_cast<bool>(host.fit); });
    const auto toJSON = [&](const Host &host) { return describeAsJSON(host); };
    if (format == Format::Text)
      llvm::for_each(report.hosts, [&](const Host &host) { printAsText(host); });
    else if (hostNames.size() == 1 && !profiles.is_fleet(hostNames[0]))
      printJSON(toJSON(report.hosts[0]));
    else
      printJSON(llvm::json::Object{
          {"fits", allFit}, {"devices", llvm::json::Array(llvm::map_range(report.hosts, toJSON))}});
    return toAnswerResult(allFit);
  }

  static const char *formatVerdict(const model::fit &fit) {
    return fit ? "yes" : fit.verdict() == model::fit::answer::no ? "no" : "unknown";
  }

  void printAsText(const Host &host) const {
    const model::fit &fit = host.fit;
    const char *verb = fit                                       ? " runs on "
                       : fit.verdict() == model::fit::answer::no ? " does not run on "
                                                                 : " may not run on ";
    llvm::outs() << formatVerdict(fit) << (report.runtimes ? ": " : ": code for ") << codeName
                 << verb << host.name << '\n';
    for (const model::fit::choice &choice : fit.choices)
      llvm::outs() << "  " << choice.device << " picks " << choice.variant << '\n';
    for (const model::obstacle &obstacle : fit.obstacles)
      llvm::outs() << "  " << obstacle.get_topic() << ": " << obstacle.message << '\n';
    if (report.runtimes && fit.verdict() != model::fit::answer::no)
      llvm::outs() << "  with the runtime of " << describeRuntimes(*report.runtimes) << '\n';
  }

  llvm::json::Value describeAsJSON(const Host &host) const {
    const model::fit &fit = host.fit;
    llvm::json::Array reasons, choices;
    for (const model::obstacle &obstacle : fit.obstacles)
      reasons.push_back(llvm::json::Object{{"topic", obstacle.get_topic()},
                                           {"message", obstacle.message},
                                           {"certain", obstacle.is_certain}});
    for (const model::fit::choice &choice : fit.choices)
      choices.push_back(llvm::json::Object{{"device", choice.device}, {"variant", choice.variant}});
    llvm::json::Object object{{"device", host.name},
                              {"fits", static_cast<bool>(fit)},
                              {"answer", formatVerdict(fit)},
                              {"reasons", std::move(reasons)},
                              {"picks", std::move(choices)}};
    if (report.runtimes)
      object["runtimes"] = *report.runtimes;
    return object;
  }

  Option<std::string> codeName{this, cl::Positional, cl::Required,
                               cl::desc("<a: profile or .vmfb>")};
  ListOption<std::string> hostNames{this, cl::Positional, cl::OneOrMore,
                                    cl::desc("<b: device, machine or fleet>...")};
  FormatOption format{this};
  Option<cl::boolOrDefault> verifiesChecksums{
      this, "verify",
      cl::desc("Check a module's weights against its checksums (default: if it has them)")};
  CompatibilityReport report;
} command;

} // namespace
} // namespace mlir::halcfg
