#include "tools/halcfg/ProfileCommand.h"

namespace mlir::halcfg {
namespace {

class BaselineCommand final : public ProfileCommand {
public:
  BaselineCommand()
      : ProfileCommand("baseline", "Write the best profile that fits several devices",
                       "  halcfg baseline a100 rtx4090 --name both > both.toml\n") {}

private:
  Result<> addDevices(ProfileWriter &writer) override {
    std::vector<model::device> devices;
    model::diagnostics errors;
    for (const std::string &deviceName : deviceNames) {
      const Result<model::device> device = model::resolve(writer.getProfiles(), deviceName);
      errors.add(device.errors());
      if (device)
        devices.push_back(*device);
    }
    if (!errors.empty())
      return errors;
    return writer.addBaseline(name, devices,
                              {"Runs on " + model::text::join(deviceNames, ", ") + '.'});
  }

  ListOption<std::string> deviceNames{this, cl::Positional, cl::OneOrMore, cl::desc("<device>...")};
} command;

} // namespace
} // namespace mlir::halcfg
