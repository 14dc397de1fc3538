#include "tools/compile/execute/InputModule.h"

#include "tools/asm/ModuleDeviceIndex.h"
#include "tools/support/Encoding.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace mlir::halcfg {

Result<TemporaryFile> copyInput(const std::string &path) {
  constexpr uint64_t kMaxPipedBytes = uint64_t{16} << 30;
  const std::string name = getDisplayName(path);
  return writeTemporaryFile([&](raw_ostream &os) {
    return readFileChunks(path, [&](StringRef chunk) -> Result<> {
      if (os.tell() == 0 && !isBytecode(chunk)) {
        RETURN_IF_ERROR(verifyIsText(name, chunk));
        chunk.consume_front(kByteOrderMark);
      }
      os << chunk;
      if (os.tell() > kMaxPipedBytes)
        return makeError(name + " is longer than " + Twine(kMaxPipedBytes >> 30) +
                         " GiB; give the module as a file");
      return {};
    });
  });
}

Result<InputModule> InputModule::read(const std::string &path, const Compiler &compiler,
                                      const TemporaryFile &pipeCopy) {
  InputModule input{getDisplayName(path), {compiler}};
  CompilationState &state = input.initialState;
  state.compiler.setInput(path);
  if (path != "-" && sys::fs::is_regular_file(path)) {
    ASSIGN_OR_RETURN(input.buffer, readFile(path));
  }

  // IREE rejects a byte order mark, and a pipe cannot be read twice.
  if (!input.buffer || input.buffer->getBuffer().starts_with(kByteOrderMark)) {
    ASSIGN_OR_RETURN(const TemporaryFile copy, pipeCopy ? pipeCopy : copyInput(path));
    state.temporaryFiles.push_back(copy);
    state.compiler.setInputCopy(copy->getPath().str(), input.name);
    ASSIGN_OR_RETURN(input.buffer, readFile(copy->getPath()));
  }
  input.text = input.searchableText = input.buffer->getBuffer();
  input.isFromBytecode = isBytecode(input.text);
  if (!input.isFromBytecode) {
    RETURN_IF_ERROR(verifyIsText(input.name, input.text));
    return input;
  }

  ASSIGN_OR_RETURN(const Compiler printer, state.compiler.getSibling("iree-opt"));
  const bool needsText = mayMentionDevices(input.text);
  ASSIGN_OR_RETURN(input.buffer,
                   needsText ? printGenericIR(printer, {}) : printIR(printer, getElisionFlags(1)));
  input.searchableText = input.buffer->getBuffer();
  input.text = needsText ? input.searchableText : "";
  if (needsText)
    input.name += " (as text)";
  return input;
}

} // namespace mlir::halcfg
