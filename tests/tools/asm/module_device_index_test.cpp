#include "tools/asm/ModuleDeviceIndex.h"

#include <doctest/doctest.h>

using namespace mlir::halcfg;

TEST_CASE("the index lists device globals in source order") {
  const ModuleDeviceIndex index = indexModuleDevices(R"(
    #cpu = #hal.device.alias<"vmvx"> : !hal.device
    // util.global @commented : !hal.device
    util.global private @b = #cpu
    util.global @weights = 1.0e-3 : f32
    "util.global"() <{sym_name = "a", type = !hal.device}> : () -> ()
    "op"() {affinity = #hal.device.promise<@later>} : () -> ())");
  REQUIRE(index.devices.size() == 2);
  CHECK(index.devices[0].name == "b");
  CHECK(index.devices[0].value == "#cpu");
  CHECK(index.devices[0].privateToken == "private");
  CHECK(index.devices[1].name == "a");
  CHECK(index.devices[1].value.empty());
  CHECK(index.hasAliases);
  CHECK(index.promises == std::vector<llvm::StringRef>{"@later"});
}

TEST_CASE("the entries of hal.device.targets get IREE's names") {
  const ModuleDeviceIndex array = indexModuleDevices("{hal.device.targets = [#a, [#b, #c]]}");
  REQUIRE(array.devices.size() == 2);
  CHECK(array.devices[1].name == "__device_1");
  CHECK(array.devices[1].value == "[#b, #c]");

  const ModuleDeviceIndex named = indexModuleDevices(R"({"hal.device.targets" = {"g 0" = #a}})");
  REQUIRE(named.devices.size() == 1);
  CHECK(named.devices[0].name == "g 0");
}

TEST_CASE("a module that does not mention devices needs no index") {
  CHECK(mayMentionDevices("half #hal<device.alias"));
  CHECK_FALSE(mayMentionDevices("half !hal.buffer_view"));
}
