// An mlir-opt with halcfg's dialects and passes, which takes its devices from profiles.

#include "halcfg/IR/Dialects.h"
#include "halcfg/IR/Nesting.h"
#include "halcfg/Transforms/Passes.h"
#include "tools/support/Encoding.h"
#include "tools/support/FlagsFile.h"
#include "tools/support/Layers.h"
#include "tools/support/Overwrites.h"
#include "tools/support/Process.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

#include <mutex>

using namespace mlir;
using namespace mlir::halcfg;
namespace cl = llvm::cl;

static constexpr StringLiteral kOverview = R"(IREE's device passes, on devices described in TOML

  Reads an MLIR module, runs the given passes and prints the result. An alias names a profile from
  the shipped ones, HALCFG_PATH or --config; `halcfg list` shows them.

    halcfg-opt --iree-hal-device-assignment-pipeline=target-devices=znver3 model.mlir

  Operations other than those of arith, cf, func, scf and the device parts of hal and util need
  the generic form and --allow-unregistered-dialect.
)";

/// Rejects text that would overflow the stack of MLIR's parser.
static LogicalResult checkNesting(const llvm::MemoryBuffer &input) {
  std::optional<size_t> offset = findExcessiveNesting(input.getBuffer());
  if (!offset)
    return success();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input), SMLoc());
  sources.PrintMessage(SMLoc::getFromPointer(input.getBufferStart() + *offset),
                       llvm::SourceMgr::DK_Error,
                       "nested more than " + Twine(kMaxNesting) + " levels deep");
  return failure();
}

static LogicalResult reportError(const Twine &message) {
  llvm::WithColor::error() << message << '\n';
  return failure();
}

/// Prints the first error of `result`, if it has one.
static LogicalResult reportResult(const Result<> &result) {
  return result ? success() : reportError(getErrorMessage(result));
}

/// Collects the compiler flags that the passes request, without duplicates.
class FlagCollector {
public:
  void add(ArrayRef<std::string> newFlags) {
    const std::scoped_lock lock(mutex);
    for (const std::string &flag : newFlags)
      if (!llvm::is_contained(flags, flag))
        flags.push_back(flag);
  }

  ArrayRef<std::string> getFlags() const { return flags; }

private:
  std::mutex mutex;
  std::vector<std::string> flags;
};

static LogicalResult processFile(StringRef inputPath, raw_ostream &output,
                                 DialectRegistry &dialects, const MlirOptMainConfig &config) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> input = openInputFile(inputPath, &error);
  if (!input)
    return reportError(error);
  StringRef text = input->getBuffer();
  if (text.consume_front(kByteOrderMark))
    input = llvm::MemoryBuffer::getMemBufferCopy(text, input->getBufferIdentifier());
  if (!isBytecode(input->getBuffer())) {
    if (const Result<> verified = verifyIsText(input->getBufferIdentifier(), input->getBuffer());
        !verified) {
      llvm::errs() << to_string(verified.errors());
      return failure();
    }
    if (failed(checkNesting(*input)))
      return failure();
  }
  return MlirOptMain(output, std::move(input), dialects, config);
}

/// Returns `layers` and the input files in `argv` other than the module.
static std::vector<std::string> getOtherInputs(ArrayRef<const char *> argv,
                                               std::vector<std::string> layers) {
  for (const StringRef argument : argv)
    if (argument.starts_with("@") || argument.contains("-irdl-file="))
      llvm::append_range(layers, findReferencedFiles(argument.str()));
  return layers;
}

/// Linking LLVM's CPU tables registers options of its code generators, which have no effect here.
static void hideLLVMOptions() {
  for (auto &[name, option] : cl::getRegisteredOptions())
    if (name != "help" && name != "version")
      option->setHiddenFlag(cl::Hidden);
}

int main(int argc, char **argv) {
  hideLLVMOptions();

  DialectRegistry dialects;
  registerDialects(dialects);
  dialects
      .insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect, scf::SCFDialect>();
  func::registerInlinerExtension(dialects);

  // The passes must be registered before parsing the command line, which selects the profiles.
  FailureOr<TargetRegistry> registry = TargetRegistry::load({}, llvm::errs());
  registerPasses(*registry);
  registerCanonicalizerPass();
  registerCSEPass();
  registerInlinerPass();
  registerSymbolDCEPass();

  cl::list<std::string> configs("config", cl::value_desc("file or directory"),
                                cl::desc("Add a layer of profiles; may be repeated"));
  cl::opt<std::string> release("iree-release", cl::value_desc("3.N"), cl::desc(kReleaseHelp));
  cl::opt<std::string> flagsPath("flags-file", cl::value_desc("file"), cl::desc(kFlagsFileHelp));
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "halcfg-opt " HALCFG_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
  auto [inputPath, outputPath] = registerAndParseCLIOptions(argc, argv, kOverview, dialects);

  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, inputPath, outputPath, dialects));

  // The printer would repeat the verification of the parser or the last pass.
  if (config.shouldVerifyOnParsing() && config.shouldVerifyPasses())
    cl::getRegisteredOptions()["mlir-print-assume-verified"]->addOccurrence(0, "", "true");

  llvm::InitLLVM init(argc, argv);
  setUpProcess();
  const std::vector<std::string> layers = getLayers(argv[0], configs);
  // With expected errors, the status is 0 although the output omits the inputs that failed.
  if (config.shouldVerifyDiagnostics() && !OutputFile::isStream(outputPath) &&
      llvm::sys::fs::exists(outputPath))
    return asMainReturnCode(
        reportError("--verify-diagnostics gives no complete result to replace " + outputPath));
  if (failed(reportResult(verifyOutputs(inputPath, outputPath, flagsPath,
                                        getOtherInputs({argv, argv + argc}, layers)))))
    return EXIT_FAILURE;

  FailureOr<TargetRegistry> loaded = TargetRegistry::load(layers, llvm::errs(), release);
  if (failed(loaded))
    return EXIT_FAILURE;
  FlagCollector collector;
  *registry = flagsPath.empty()
                  ? *loaded
                  : loaded->withFlagsReceiver(std::bind_front(&FlagCollector::add, &collector));

  Result<OutputFile> output = OutputFile::open(outputPath);
  if (!output)
    return asMainReturnCode(reportResult(output.errors()));
  Result<FlagsFile> flagsFile = FlagsFile::open(flagsPath);
  if (!flagsFile)
    return asMainReturnCode(reportResult(flagsFile.errors()));
  const bool hasSucceeded =
      succeeded(processFile(inputPath, output->getStream(), dialects, config)) &&
      succeeded(reportResult(flagsFile->commit(collector.getFlags()))) &&
      succeeded(reportResult(output->commit()));
  return hasSucceeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
