#include "tools/asm/Lexer.h"
#include "tools/compile/execute/Miscompilations.h"
#include "tools/compile/rewrites/GenericOps.h"
#include "tools/compile/rewrites/Rewrites.h"
#include "tools/compile/rewrites/ThreadRaces.h"

#include "halcfg/impl/plan/preprocessor.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace mlir::halcfg {

/// Returns the first SSA name in `text`.
static StringRef findValueName(StringRef text) { return Lexer(text.substr(text.find('%'))).next(); }

/// Whether `code`, before the conversion to SPIR-V, sign-extends integers that it has loaded as
/// wider words. The conversion replaces such a pair with masks and shifts, which drop the sign.
/// Integers below 8 bits are converted differently.
static Result<bool> dropsSign(StringRef code) {
  DenseSet<StringRef> bitcasts;
  for (const StringRef line : split(code, '\n')) {
    if (line.contains("vector.bitcast"))
      bitcasts.insert(findValueName(line));
    const StringRef operands = line.split("arith.extsi").second;
    if (unsigned bits = 0; !operands.empty() && bitcasts.contains(findValueName(operands)) &&
                           (operands.split("xi").second.consumeInteger(10, bits) || bits >= 8))
      return true;
  }
  return false;
}

/// Whether the shader `code` has subgroup operations but requires no subgroup size. From SPIR-V 1.6
/// on, a Vulkan driver may then choose any size that the GPU supports.
static Result<bool> assumesSubgroupSize(StringRef code) {
  if (!code.contains(iree::kShader)) // The variant has a precompiled object.
    return false;
  auto [before, after] = code.split(iree::kSPIRVVersion);
  while (before.ends_with(iree::kTargetEnvironment))
    std::tie(before, after) = after.split(iree::kSPIRVVersion);
  StringRef requirements = after.split('>').first;
  unsigned minorVersion = 0;
  if (requirements.consumeInteger(10, minorVersion))
    return iree::makeFormError("a shader states no SPIR-V version");
  return minorVersion >= 6 && requirements.contains(iree::kSubgroupCapability) &&
         !code.contains(iree::kRequiredSubgroupSize);
}

/// Returns `code` with `oldQuote` replaced by `newQuote` around each memory space. MLIR rejects a
/// memory space of an unknown dialect, but accepts a string.
static std::string requoteMemorySpaces(std::string code, StringRef oldQuote, StringRef newQuote) {
  for (const StringRef prefix : iree::kMemorySpaces) {
    const std::string start = (oldQuote + prefix).str(), end = (">" + oldQuote).str();
    std::string result = StringRef(code).split(start).first.str();
    for (const StringRef part : drop_begin(split(code, start))) {
      const auto [space, rest] = part.split(end);
      result += (newQuote + prefix + space + ">" + newQuote + rest).str();
    }
    code = std::move(result);
  }
  return code;
}

/// Applies `check` to the function in `code`.
template <Result<bool> (*check)(Operation *)> static Result<bool> checkKernel(StringRef code) {
  const std::string text =
      "\"builtin.module\"() ({\n" + requoteMemorySpaces(code.str(), "", "\"") + "\n}) : () -> ()";
  ASSIGN_OR_RETURN(const auto module, GenericModule::parse(text));
  return check(&*module->getRoot().getOps().begin());
}

namespace {

/// A rewrite of one variant, and the phase after which it applies.
struct Repair {
  Phase phase;
  void (*rewrite)(Operation *variant);
};

/// One way in which IREE miscompiles SPIR-V kernels.
struct Fault {
  /// Completes the sentence "IREE's SPIR-V code for the executable NAME".
  StringLiteral description;
  /// The IR dump that shows the fault is `before` or `after` this pass.
  StringLiteral pass, position;
  /// Whether that dump has the fault.
  Result<bool> (*isPresent)(StringRef code);
  /// The second, if not null, is for a kernel that still has the fault after the first.
  std::array<const Repair *, 2> repairs;
};

} // namespace

/// Repairs apply in the order of this array.
static constexpr Repair kRepairs[] = {{Phase::ExecutableSources, alignLoops},
                                      {Phase::ExecutableSources, rewriteIntegerExtensions},
                                      {Phase::ExecutableConfigurations, compactWorkgroups},
                                      {Phase::ExecutableConfigurations, serializeWorkgroups}};
static constexpr const Repair *kAlign = &kRepairs[0], *kExtend = &kRepairs[1],
                              *kCompact = &kRepairs[2], *kSerialize = &kRepairs[3];

static constexpr Fault kFaults[] = {
    {"has a data race",
     iree::kSPIRVDistributionPass,
     "after",
     checkKernel<hasRaceBetweenOperations>,
     {kAlign, kSerialize}},
    {"repeats an update in several threads",
     iree::kSPIRVDistributionPass,
     "after",
     checkKernel<hasRepeatedUpdate>,
     {kCompact, kSerialize}},
    {"drops the sign of extended integers",
     iree::kSPIRVConversionPass,
     "before",
     dropsSign,
     {kExtend}},
    {"assumes a subgroup size that it does not require",
     iree::kSPIRVVersionPass,
     "after",
     assumesSubgroupSize,
     {kExtend}},
};

/// Pairs of an executable's name and one of `kFaults` or `kRepairs`.
using Miscompilations = std::set<std::pair<std::string, const Fault *>>;
using Repairs = std::set<std::pair<std::string, const Repair *>>;

/// Adds the faults in the IR dump at `path`, which is under `directory`, to `miscompilations`.
static Result<> inspectDump(StringRef directory, StringRef path, Miscompilations &miscompilations) {
  const StringRef executable =
      path.drop_front(directory.size()).split(iree::kDumpDirectoryPrefix).second.split('/').first;
  const auto isDumpFor = [&](const Fault &fault) {
    return sys::path::stem(path).ends_with(fault.pass);
  };
  if (executable.empty() || none_of(kFaults, isDumpFor))
    return iree::makeFormError("cannot determine the executable and pass of the dump " + path);
  ASSIGN_OR_RETURN(const Buffer code, readFile(path));
  for (const Fault &fault : make_filter_range(kFaults, isDumpFor)) {
    ASSIGN_OR_RETURN(const bool isPresent, fault.isPresent(code->getBuffer()));
    if (isPresent)
      miscompilations.emplace(executable, &fault);
  }
  return {};
}

/// Applies those of `repairs` that follow `phase`.
static Result<> repairKernels(const Repairs &repairs, Phase phase, GenericModule &module) {
  for (Operation *variant : findOps(module.getRoot(), iree::kVariant)) {
    if (model::get_backend_family(getVariantBackend(variant)) != model::backend_family::spirv)
      continue;
    // This is how IREE names the executable's dump directory.
    std::string executable = getStringProperty(variant->getParentOp(), iree::kSymbolName).str();
    std::ranges::replace_if(executable, [](char c) { return c == '/' || c == '\\'; }, '_');
    for (const Repair &repair : kRepairs) {
      if (repair.phase != phase || !repairs.contains({executable, &repair}))
        continue;
      repair.rewrite(variant);
      module.markChanged(variant);
    }
  }
  return {};
}

/// Returns `state` after `repairs`.
static Result<CompilationState> applyRepairs(CompilationState state, const Repairs &repairs) {
  for (const Phase phase : {Phase::ExecutableSources, Phase::ExecutableConfigurations}) {
    if (none_of(repairs, [&](const auto &entry) { return entry.second->phase == phase; }))
      continue;
    RETURN_IF_ERROR(state.editAfter(phase, [&](StringRef text, raw_ostream &os) {
      std::string repairedText;
      raw_string_ostream stream(repairedText);
      Result<> result = rewriteModule(std::bind_front(repairKernels, repairs, phase),
                                      requoteMemorySpaces(text.str(), "", "\""), stream);
      os << requoteMemorySpaces(std::move(repairedText), "\"", "");
      return result;
    }));
  }
  return state;
}

/// Applies `repairs`, calls `runFinalPhases` with flags that dump the kernels, and inspects them.
static Result<Miscompilations> compileAndInspect(const CompilationState &initialState,
                                                 const Repairs &repairs,
                                                 FinalPhases runFinalPhases) {
  const ScratchDirectory dumpDirectory;
  RETURN_IF_ERROR(dumpDirectory.verify());
  const std::string directory = dumpDirectory.getPath();
  ASSIGN_OR_RETURN(CompilationState state, applyRepairs(initialState, repairs));
  state.arguments.append({"--mlir-print-ir-tree-dir=" + directory, "--mlir-print-op-generic"});
  for (const Fault &fault : kFaults)
    state.arguments.append({("--mlir-print-ir-" + fault.position + "=" + fault.pass).str()});
  ASSIGN_OR_RETURN(const bool hasGeneratedCode, runFinalPhases(state));

  ASSIGN_OR_RETURN(const std::vector<std::string> paths, listIRDumps(directory));
  if (hasGeneratedCode && paths.empty())
    return iree::makeFormError("IREE has printed none of the SPIR-V code that it generated");
  Miscompilations miscompilations;
  for (const std::string &path : paths)
    RETURN_IF_ERROR(inspectDump(directory, path, miscompilations));
  return miscompilations;
}

/// Returns `repairs` and, for each of `miscompilations`, the first repair that is not among them.
static Result<Repairs> addNextRepairs(const Repairs &repairs,
                                      const Miscompilations &miscompilations,
                                      const CompilationState &state) {
  const bool canRepair =
      state.editedPhase || getInputPhase(state.arguments) < Phase::ExecutableSources;
  Repairs result = repairs;
  for (const auto &[executable, fault] : miscompilations) {
    const auto *next = find_if(fault->repairs, [&](const Repair *repair) {
      return repair && !repairs.contains({executable, repair});
    });
    if (next == fault->repairs.end() || !canRepair)
      return makeError("IREE's SPIR-V code for the executable " + executable + " " +
                       fault->description + ", and halcfg cannot repair it");
    result.emplace(executable, *next);
    state.compiler.addVerboseNote("repairing " + executable + ", which " + fault->description);
  }
  return result;
}

Result<> compileWithSPIRVInspection(const CompilationState &state, FinalPhases runFinalPhases) {
  // These flags would keep IREE from dumping every kernel, or their output would change with the
  // inspection's flags. If the user has passed one, a separate run produces the result.
  CompilationState inspectionState = state;
  inspectionState.arguments =
      state.arguments.without({"compile-to", "dump-compilation-phases-to",
                               "iree-hal-dump-executable-", "mlir-print-ir-", "output-format"});
  const bool needsSeparateRun = inspectionState.arguments != state.arguments;

  // A repair changes IREE's choices, and so may cause another fault.
  Repairs repairs;
  while (true) {
    // Every run prints the same warnings, so only those of the last are reported.
    CapturedOutput output;
    inspectionState.compiler = state.compiler.withCapturedOutput(output);
    const Result<Miscompilations> miscompilations =
        compileAndInspect(inspectionState, repairs, runFinalPhases);
    if (!miscompilations || (miscompilations->empty() && !needsSeparateRun)) {
      state.compiler.getCapturedOutput().append(output);
      return miscompilations.errors();
    }
    if (miscompilations->empty())
      break;
    ASSIGN_OR_RETURN(repairs, addNextRepairs(repairs, *miscompilations, state));
  }

  if (!repairs.empty() && getOutputPhase(state.arguments) < Phase::ExecutableTargets)
    return makeError("the executable " + repairs.begin()->first +
                     " needs a repair, which is complete only from --compile-to=" +
                     getPhaseName(Phase::ExecutableTargets) + " on");
  ASSIGN_OR_RETURN(const CompilationState repairedState, applyRepairs(state, repairs));
  return runFinalPhases(repairedState).errors();
}

} // namespace mlir::halcfg
