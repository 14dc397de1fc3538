#include "tools/compile/execute/CompilationState.h"

using namespace llvm;

namespace mlir::halcfg {

Result<TemporaryFile> writeTemporaryFile(FileWriter write) {
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::createTemporary());
  RETURN_IF_ERROR(write(file.getStream()));
  RETURN_IF_ERROR(file.flush());
  return std::make_shared<const OutputFile>(std::move(file));
}

Result<std::string> CompilationState::addTemporaryFile(FileWriter write) {
  ASSIGN_OR_RETURN(TemporaryFile file, writeTemporaryFile(write));
  return temporaryFiles.emplace_back(std::move(file))->getPath().str();
}

Result<> CompilationState::editAfter(Phase phase,
                                     function_ref<Result<>(StringRef, raw_ostream &)> edit) {
  // A second edit after the same phase starts from the result of the first.
  ASSIGN_OR_RETURN(const Buffer text,
                   editedPhase == phase
                       ? readFile(compiler.getInput())
                       : printGenericIR(compiler, getArgumentsUpTo(phase, arguments)));
  ASSIGN_OR_RETURN(const std::string path,
                   addTemporaryFile(std::bind_front(edit, text->getBuffer())));
  compiler.setInput(path);
  editedPhase = phase;
  arguments = arguments.without({"compile-from"});
  arguments.append({"--compile-from=" + getPhaseName(phase)});
  return {};
}

} // namespace mlir::halcfg
