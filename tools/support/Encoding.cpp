#include "tools/support/Encoding.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

mlir::halcfg::Result<> mlir::halcfg::verifyIsText(StringRef path, StringRef start) {
  start = start.take_front(4);
  if (isBytecode(start))
    return makeFileError(path, "this is MLIR bytecode, not text",
                         "`halcfg compile` takes it as it is, and `iree-opt` prints it as text");
  if (hasUTF16ByteOrderMark({start.data(), start.size()}) || start.contains('\0'))
    return makeFileError(path, "this is UTF-16 or binary, but MLIR text is UTF-8",
                         "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`");
  return {};
}
