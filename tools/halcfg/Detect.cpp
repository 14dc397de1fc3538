#include "tools/halcfg/ProfileCommand.h"
#include "tools/import/Import.h"

namespace mlir::halcfg {
namespace {

class DetectCommand final : public ProfileCommand {
public:
  DetectCommand()
      : ProfileCommand("detect", "Write profiles of this machine's CPU and GPUs",
                       "  halcfg detect --name my > my.toml\n", "detected") {}

private:
  Result<> addDevices(ProfileWriter &writer) override {
    return detectHardware(name, timeout, writer);
  }

  Option<unsigned> timeout{this, "timeout", cl::value_desc("seconds"), cl::init(10),
                           cl::desc("The timeout for each vendor's tool (default 10)")};
} command;

} // namespace
} // namespace mlir::halcfg
