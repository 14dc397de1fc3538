#include "tools/compile/plan/CompileJobValidator.h"
#include "tools/compile/plan/CompilePlan.h"

#include "halcfg/resolve_program.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>

using namespace mlir::halcfg;
using llvm::StringRef;
using model::strings;

namespace {

constexpr char kProfiles[] = R"(
[machine.linked]
devices = { cpu = "znver3", gpu = "a100" }
links = [{ from = "cpu", to = "gpu", transparent_access = true }]
)";

model::library &getProfiles() {
  static model::library profiles({CONFIGS}, {}, {{"test.toml", kProfiles}});
  return profiles;
}

/// The inputs of a plan for `halcfg compile -t SPECS -- ARGUMENTS` on the module `text`.
struct Job {
  strings specs = {};
  Arguments arguments = {};
  StringRef text = "module {}";

  auto callPlanner(auto planner) const {
    const model::known_options &knownOptions = *getProfiles().options();
    const SourceLocation source{"m.mlir", text};
    const ModuleDeviceIndex index = indexModuleDevices(text);
    const auto findDefinition = [&](StringRef name) { return index.definitions.lookup(name); };
    DeviceReader reader(getProfiles(), findDefinition);
    const auto requested = specs.empty() ? model::program() : resolve_program(getProfiles(), specs);
    REQUIRE_MESSAGE(requested.has_value(), to_string(requested.errors()));
    const auto program = CompileJobValidator{index, source, arguments, knownOptions}.resolveProgram(
        specs.empty() ? nullptr : &*requested, reader);
    REQUIRE_MESSAGE(program.has_value(), to_string(program.errors()));
    return planner(PlanInputs{*program, knownOptions, arguments, source, index,
                              reader.getExplicitTargets(), findModuleTypes(text)});
  }

  Result<CompilePlan> tryPlan(const KernelAnalysis &analysis = {}) const {
    return callPlanner([&](const PlanInputs &inputs) { return planCompilation(inputs, analysis); });
  }

  CompilePlan getPlan(const KernelAnalysis &analysis = {}) const {
    Result<CompilePlan> plan = tryPlan(analysis);
    REQUIRE_MESSAGE(plan.has_value(), to_string(plan.errors()));
    return *std::move(plan);
  }

  bool needsAnalysis() const { return callPlanner(planKernelAnalysis).value().has_value(); }
};

/// Whether the steps of `plan` are exactly `Steps`, in that order.
template <class... Steps> bool hasSteps(const CompilePlan &plan) {
  return std::ranges::equal(plan.steps, std::array{CompileStep(Steps()).index()...}, {},
                            &CompileStep::index);
}

} // namespace

TEST_CASE("a baseline CPU needs one run of IREE on the user's file") {
  const Job job{{"x86-64"}};
  const CompilePlan plan = job.getPlan();
  CHECK(!job.needsAnalysis());
  CHECK(plan.steps.empty());
  CHECK(!plan.inspectsSPIRV);
  CHECK(!plan.addsLoadConditions);
  CHECK(plan.arguments.find("iree-hal-target-device"));
}

TEST_CASE("a CPU's features are checked unless the input is past the hal phase") {
  CHECK(Job{{"znver3"}}.getPlan().addsLoadConditions);
  CHECK(!Job{{"znver3"}, {"--compile-from=hal"}}.getPlan().addsLoadConditions);
}

TEST_CASE("the user's arguments come first and override defaults") {
  const strings words =
      Job{{"x86-64"}, {"--mlir-print-op-on-diagnostic"}}.getPlan().arguments.toWords();
  CHECK(words.front() == "--mlir-print-op-on-diagnostic");
  CHECK(!std::ranges::contains(words, "--mlir-print-op-on-diagnostic=false"));
}

TEST_CASE("only a module with f64 values disables their demotion") {
  constexpr char kFlag[] = "iree-input-demote-f64-to-f32";
  CHECK(Job{{"x86-64"}, {}, "tensor<4xf64>"}.getPlan().arguments.find(kFlag) == "false");
  CHECK(!Job{{"x86-64"}, {}, "tensor<4xf32>"}.getPlan().arguments.find(kFlag));
}

TEST_CASE("a fat module separates its layouts only with data tiling") {
  CHECK(Job{{"x86-64-fat"}}.getPlan().steps.empty());
  const CompilePlan plan = Job{{"x86-64-fat"}, {"--iree-opt-data-tiling"}}.getPlan();
  CHECK(hasSteps<step::SeparateLayouts>(plan));
  CHECK(plan.variants.entries().size() > 1);
  CHECK(plan.addsLoadConditions);
}

TEST_CASE("a fat module cannot stop before the vm phase") {
  CHECK(Job{{"x86-64-fat"}, {"--compile-to=vm"}}.tryPlan().has_value());
  const Result<CompilePlan> plan = Job{{"x86-64-fat"}, {"--compile-to=hal"}}.tryPlan();
  CHECK(to_string(plan.errors()).contains("only from --compile-to=vm on"));
}

TEST_CASE("the kernel analysis decides whether unlike devices keep data tiling") {
  const Job job{{"a=x86-64-v2", "b=x86-64-v4"}, {"--iree-opt-data-tiling"}};
  CHECK(job.needsAnalysis());

  const CompilePlan separate = job.getPlan({.sharesLayouts = false});
  CHECK(separate.arguments.find("iree-opt-data-tiling"));
  CHECK(separate.arguments.find("iree-hal-link-executables") == "false");
  CHECK(separate.warnings.empty());

  const CompilePlan shared = job.getPlan({.sharesLayouts = true});
  CHECK(!shared.arguments.find("iree-opt-data-tiling"));
  CHECK(shared.warnings.size() == 1);
}

TEST_CASE("SPIR-V is inspected if IREE forms kernels") {
  CHECK(Job{{"vulkan"}}.getPlan().inspectsSPIRV);
  CHECK(!Job{{"vulkan"}, {"--compile-to=stream"}}.getPlan().inspectsSPIRV);
}

TEST_CASE("a machine's links are attached by a transform script") {
  const CompilePlan plan = Job{{"linked"}}.getPlan();
  REQUIRE(hasSteps<step::AttachTopology>(plan));
  CHECK(std::get<step::AttachTopology>(plan.steps[0]).script.contains("transparent_access"));
  CHECK(!Job{{"linked"}, {"--iree-preprocessing-transform-spec-filename=a"}}.tryPlan().has_value());
}

TEST_CASE("a module's first device global becomes the public default") {
  const CompilePlan plan =
      Job{.text = R"(util.global private @cpu = #hal.device.alias<"x86-64"> : !hal.device)"}
          .getPlan();
  CHECK(plan.arguments.find("iree-hal-default-device") == "cpu");
  CHECK(!plan.arguments.find("iree-hal-target-device"));
  REQUIRE(hasSteps<step::EditSource>(plan));
  const std::vector<TextEdit> &edits = std::get<step::EditSource>(plan.steps[0]).edits;
  REQUIRE(edits.size() == 1);
  CHECK(edits[0].range == "private");
  CHECK(edits[0].replacement == "public ");
}

TEST_CASE("frontend checks depend on the module's types and on its phase") {
  constexpr char kUnsignedDot[] = "stablehlo.dot %a, %b : tensor<4xui8>";
  CHECK(hasSteps<step::VerifyQuantizedTypes, step::RepairStableHLOProducts>(
      Job{{"x86-64"}, {}, kUnsignedDot}.getPlan()));
  CHECK(hasSteps<step::VerifyQuantizedTypes>(
      Job{{"x86-64"}, {}, "stablehlo.dot %a, %b : tensor<4xi8>"}.getPlan()));
  CHECK(hasSteps<step::VerifyTorchProducts>(
      Job{{"x86-64"}, {}, "!torch.vtensor<[4],ui8>"}.getPlan()));
  CHECK(Job{{"x86-64"}, {"--compile-from=input"}, kUnsignedDot}.getPlan().steps.empty());
}

TEST_CASE("only an unsound preprocessing pass is verified") {
  const auto planPass = [](const std::string &pass) {
    return Job{{"x86-64"}, {"--iree-preprocessing-pass-pipeline=builtin.module(" + pass + ")"}}
        .getPlan();
  };
  CHECK(hasSteps<step::VerifyPassAssumptions>(planPass("linalg-block-pack-matmul")));
  CHECK(planPass("canonicalize").steps.empty());
}

TEST_CASE("the user's own argument wins over a flag for the module's types") {
  const StringRef flag = "iree-flow-inline-constants-max-byte-length";
  Job job{.specs = {"vmvx"}, .text = "tensor<4xi8>"};
  CHECK(job.getPlan().arguments.find(flag) == "0");
  job.arguments = {"--iree-flow-inline-constants-max-byte-length=256"};
  CHECK(job.getPlan().arguments.find(flag) == "256");
}
