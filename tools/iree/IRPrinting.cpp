#include "tools/iree/IRPrinting.h"

#include "tools/support/OutputFile.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace mlir::halcfg {

Arguments getElisionFlags(unsigned maxElementCount) {
  const std::string suffix = "-if-larger=" + std::to_string(maxElementCount);
  return {"--mlir-elide-elementsattrs" + suffix, "--mlir-elide-resource-strings" + suffix};
}

Arguments getArgumentsUpTo(Phase phase, const Arguments &arguments) {
  Arguments result =
      arguments.without({"compile-to", "emit-mlir-bytecode", "output-format", "mlir-elide",
                         "mlir-pretty-debuginfo", "mlir-print-debuginfo", "mlir-print-local-scope",
                         "mlir-print-op-generic", "mlir-print-skip-regions"});
  result.append({"--compile-to=" + getPhaseName(phase)});
  return result;
}

Result<Buffer> printIR(const Compiler &compiler, const Arguments &arguments) {
  ASSIGN_OR_RETURN(const OutputFile output, OutputFile::createTemporary());
  RETURN_IF_ERROR(compiler.run(arguments, output.getPath()));
  return readFile(output.getPath());
}

Result<Buffer> printGenericIR(const Compiler &compiler, Arguments arguments) {
  arguments.append({"--mlir-print-debuginfo", "--mlir-print-op-generic"});
  return printIR(compiler, arguments);
}

Result<Buffer> inspectIR(const Compiler &compiler, const Arguments &arguments,
                         bool includesWeights) {
  Arguments inspectionArguments = arguments.without({"iree-hal-dump-"});
  if (!includesWeights)
    inspectionArguments.append(getElisionFlags(64));
  CapturedOutput output;
  Result<Buffer> text = printGenericIR(compiler.withCapturedOutput(output), inspectionArguments);
  if (!text)
    compiler.getCapturedOutput().append(output);
  return text;
}

Result<std::vector<std::string>> listIRDumps(StringRef directory) {
  std::vector<std::string> paths;
  std::error_code error;
  for (sys::fs::recursive_directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error))
    if (sys::fs::is_regular_file(entry->path()))
      paths.push_back(entry->path());
  if (error)
    return makeError("cannot list " + directory + ": " + error.message());
  return paths;
}

} // namespace mlir::halcfg
