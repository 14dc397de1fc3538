#include "tools/halcfg/Command.h"

#include "tools/describe/Schema.h"

namespace mlir::halcfg {
namespace {

class SchemaCommand final : public Command {
public:
  SchemaCommand()
      : Command("schema", "Print a JSON Schema of profile files, for editors",
                "  halcfg schema > halcfg.schema.json\n") {}

private:
  Result<> run() override {
    const model::catalogue &profiles = loadProfiles().get_catalogue();
    if (!profiles.errors().empty())
      return profiles.errors();

    printJSON(buildSchema(profiles));
    return {};
  }
} command;

} // namespace
} // namespace mlir::halcfg
