#ifndef HALCFG_TOOLS_HALCFG_PROFILECOMMAND_H
#define HALCFG_TOOLS_HALCFG_PROFILECOMMAND_H

#include "tools/halcfg/Command.h"
#include "tools/import/ProfileWriter.h"
#include "tools/support/Result.h"

namespace mlir::halcfg {

/// A command whose result is a profile file. It prints nothing to standard output on an error.
class ProfileCommand : public Command {
protected:
  ProfileCommand(llvm::StringRef command, llvm::StringRef description, llvm::StringRef examples,
                 const char *defaultName = nullptr,
                 VersionDetection versionDetection = VersionDetection::Never)
      : Command(command, description, examples, versionDetection),
        name(this, "name", cl::desc("The name of the resulting profile"), cl::value_desc("name"),
             cl::init(defaultName ? defaultName : ""), defaultName ? cl::Optional : cl::Required) {}

  /// Adds the devices of the profile to `writer`.
  virtual Result<> addDevices(ProfileWriter &writer) = 0;

  Option<std::string> name;

private:
  /// A profile serves every release, so it targets the newest unless `--iree-release` is set.
  model::services getServices() const final {
    model::services services = Command::getServices();
    services.is_for_any_release = true;
    services.find_release = nullptr;
    return services;
  }

  Result<> run() final {
    RETURN_IF_ERROR(verifyProfileName(name));
    model::library &profiles = loadProfiles();
    if (!profiles.get_catalogue().errors().empty())
      return profiles.get_catalogue().errors();
    ProfileWriter writer(profiles, getLayers());
    Result<> written = addDevices(writer);
    llvm::for_each(writer.warnings, printWarning);
    if (!written)
      return written;
    ASSIGN_OR_RETURN(const std::string text, writer.serialize());
    if (format == Format::JSON)
      printJSON(llvm::json::Object{{"profile", text}, {"warnings", writer.warnings}});
    else
      llvm::outs() << text;
    return {};
  }

  FormatOption format{this};
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_HALCFG_PROFILECOMMAND_H
