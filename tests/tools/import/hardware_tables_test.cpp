#include "tools/import/HardwareTables.h"

#include "tools/support/Subprocess.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>

using namespace mlir::halcfg;

/// Returns the rendered errors for the shipped tables with `fileName` replaced by `text`.
static std::string getErrors(const std::string &fileName, const std::string &text) {
  const ScratchDirectory scratch;
  std::filesystem::copy(CONFIGS "/import", scratch.getPath("import"));
  std::ofstream(scratch.getPath("import/" + fileName)) << text;
  return to_string(readHardwareTables(scratch.getPath()).errors());
}

TEST_CASE("the shipped hardware tables are valid") {
  const Result<HardwareTables> tables = readHardwareTables(CONFIGS);
  REQUIRE(to_string(tables.errors()) == "");
  CHECK(tables->arm.aarch64Features.at("aes") == model::strings{"aes", "pmull"});
  CHECK(tables->riscv.draftVectorCores.at("0x5b7") == model::strings{"0x0"});
  CHECK(tables->x86.cores.at("genuineintel").front().family == 6);
  CHECK(tables->gpu.amdGenerations.at("gfx11") == "gfx1100");
  CHECK(tables->vulkan.maskBits.at("queueFlags").at("VK_QUEUE_COMPUTE_BIT") == 2);
}

TEST_CASE("a syntax error in any hardware table has its location") {
  for (const auto &entry : std::filesystem::directory_iterator(CONFIGS "/import")) {
    const std::string fileName = entry.path().filename();
    CAPTURE(fileName);
    CHECK(getErrors(fileName, "\n[=]").contains(fileName + ":2:2: error: invalid TOML"));
  }
}

TEST_CASE("an invalid record of a hardware table has its location") {
  const std::string errors = getErrors("x86.toml", R"(feature_flags = 1
cores.amd = [
{ name = 2, family = "3" },
{ name = "a", famly = 4 },
])");
  CHECK(errors.contains("x86.toml:1:17: error: expected a table, not 1"));
  CHECK(errors.contains("x86.toml:3:10: error: expected a string, not 2"));
  CHECK(errors.contains(R"(x86.toml:3:22: error: expected an integer, not "3")"));
  CHECK(errors.contains("x86.toml:4:15: error: unknown key famly"));
  CHECK(errors.contains(R"(did you mean "family"?)"));
  CHECK(errors.contains("x86.toml:4:1: error: family is missing or empty"));
  CHECK(getErrors("vulkan.toml", R"(limits = [{ key = "a", property = "b", minimum = [] }])")
            .contains("minimum is missing or empty"));
}

TEST_CASE("a missing hardware table is an error") {
  const ScratchDirectory scratch;
  CHECK(to_string(readHardwareTables(scratch.getPath()).errors()).contains("import/arm.toml"));
}
