#include "tools/asm/DeviceReader.h"
#include "tools/asm/Expander.h"

#include "halcfg/impl/resolve/spec.hpp"

#include <doctest/doctest.h>

using namespace mlir::halcfg;
using llvm::StringRef;

static DeviceAlias parseAlias(StringRef text) {
  Lexer lexer(text);
  return DeviceAlias::parse(lexer);
}

static model::library &getProfiles() {
  static model::library profiles({CONFIGS});
  return profiles;
}

/// Returns the expansion of the concatenated `parts`, or else the errors.
static std::string expandParts(llvm::ArrayRef<StringRef> parts) {
  std::string output;
  llvm::raw_string_ostream os(output);
  const auto lookup = [](const std::string &name) { return model::resolve(getProfiles(), name); };
  const model::diagnostics errors = expandAliases("m.mlir", parts, lookup, os);
  return errors.empty() ? output : to_string(errors);
}

TEST_CASE("an ordinal with a leading zero is decimal, as in IREE") {
  CHECK(model::parse_spec("vmvx[010]")->elements[0].ordinal == 10);
  const auto findDefinition = [](StringRef) { return StringRef(); };
  for (const StringRef alias :
       {R"(#hal.device.alias<"vmvx"[010]>)", R"(#hal.device.alias<"vmvx"[0xA], {ordinal = 1}>)",
        R"(#hal<device.alias<"vmvx", {ordinal = 010 : index}>>)"}) {
    CAPTURE(alias.str());
    const auto device = DeviceReader(getProfiles(), findDefinition).read(alias);
    CHECK((device && device->table.at("config.ordinal").text == "10 : index"));
  }
  CHECK(expandParts({R"(#hal.device.alias<"vmvx"[010]>)"}).contains("{ordinal = 10 : index}"));
}

TEST_CASE("an alias keeps its first syntax error and the parts before it") {
  const DeviceAlias alias = parseAlias(R"(#hal.device.alias<"a"[2], {k, "k", ordinal = -1} x>)");
  CHECK(alias.nameToken == R"("a")");
  CHECK(alias.ordinal == 2);
  CHECK(alias.errorToken == R"("k")");
  CHECK(alias.errorMessage == R"(duplicate key "k")");
}

TEST_CASE("expansion does not depend on where a read ends") {
  const StringRef text = "\"#hal.device.alias<\\\"\" #hal.device.alias<\n\"vmvx\"> // #hal\n";
  const std::string expected = expandParts({text});
  CHECK(expected.starts_with(R"("#hal.device.alias<\"" #hal.device.target<"local")"));
  CHECK(expected.ends_with("\n // #hal\n"));
  for (size_t offset = 0; offset < text.size(); ++offset)
    CHECK(expandParts({text.take_front(offset), text.drop_front(offset)}) == expected);
}

TEST_CASE("an unknown alias is reported at its name") {
  CHECK(expandParts({"\n #hal.device.alias<\"nope\">"}).starts_with("m.mlir:2:20: error: "));
}
