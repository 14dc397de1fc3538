#include "tools/iree/Arguments.h"
#include "tools/iree/Messages.h"
#include "tools/iree/Phase.h"

#include "halcfg/library.hpp"

#include <doctest/doctest.h>

using namespace mlir::halcfg;
using Words = std::vector<std::string>;

static const model::known_options &getKnownOptions() {
  static model::library profiles({CONFIGS});
  return *profiles.options();
}

TEST_CASE("parsed arguments keep their spelling and order") {
  const Words words{"m.mlir", "-o",  "-", "--a", "--b=", "-c=x=y",
                    "extra",  "--d", "1", "2",   "",     "--"};
  CHECK(Arguments(words).toWords() == words);
}

TEST_CASE("a flag's value follows its equals sign, or is the next word") {
  const Arguments arguments{"--a=x=y", "-o", "m.vmfb", "--enabled", "--b=1", "--b=2"};
  CHECK(arguments.find("a") == "x=y");
  CHECK(arguments.find("o") == "m.vmfb");
  CHECK(arguments.find("enabled") == "");
  CHECK(arguments.find("b") == "2");
  CHECK(!arguments.find("m.vmfb"));
}

TEST_CASE("removing a flag removes its value too") {
  const Arguments arguments{"--compile-to", "vm", "--compile-from=hal", "--other"};
  CHECK(arguments.without({"compile-"}).toWords() == Words{"--other"});
}

TEST_CASE("a default does not override a flag, and may repeat") {
  Arguments arguments{"-a", "1"};
  arguments.addDefaults({"--a=2", "--b=1", "--b=2"});
  CHECK(arguments.toWords() == Words{"-a", "1", "--b=1", "--b=2"});
}

TEST_CASE("a renamed flag gets the name that the release accepts") {
  const Arguments oldName{"--iree-hip-target", "gfx942"}, newName{"--iree-rocm-target", "gfx942"};
  CHECK(newName.renameForRelease({3, 9}, getKnownOptions()) == oldName);
  CHECK(oldName.renameForRelease({3, 14}, getKnownOptions()) == newName);
  CHECK(oldName.begin()->getOptionName(getKnownOptions()) == "rocm-target");
}

TEST_CASE("known flags become typed options") {
  const model::value options = Arguments{"--iree-opt-level",
                                         "O2",
                                         "--iree-opt-data-tiling",
                                         "--iree-opt-const-eval=0",
                                         "--iree-flow-inline-constants-max-byte-length=0x10",
                                         "--iree-unknown=1",
                                         "--other"}
                                   .getOptions(getKnownOptions());
  CHECK(options.entries().size() == 4);
  CHECK(options["opt-level"].text == "O2");
  CHECK(options["opt-data-tiling"].as<bool>() == true);
  CHECK(options["opt-const-eval"].as<bool>() == false);
  CHECK(options["flow-inline-constants-max-byte-length"].integer == 16);
}

TEST_CASE("phases are ordered as IREE runs them") {
  CHECK(getInputPhase({}) == Phase::Start);
  CHECK(getOutputPhase({}) == Phase::End);
  CHECK(getInputPhase({"--compile-from", "hal"}) == Phase::HAL);
  CHECK(getOutputPhase({"--compile-to=flow"}) > Phase::Preprocessing);
  CHECK(getOutputPhase({"--compile-to=stream"}) < Phase::ExecutableSources);
  CHECK(getPhaseName(Phase::ExecutableTargets) == "executable-targets");
}

TEST_CASE("an error in IREE's messages is distinguished from a quoted source line") {
  CHECK(hasError("m.mlir:1:2: error: bad operand\n"));
  CHECK(!hasError("m.mlir:1:2: warning: unused\n  %a = \"error: x\"\n  ^\n"));
  CHECK(summarizeErrors("note: first\nm.mlir:1:2: error: bad operand\n") == "bad operand");
}
