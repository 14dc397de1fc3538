#ifndef HALCFG_TOOLS_VMFB_FLATBUFFER_H
#define HALCFG_TOOLS_VMFB_FLATBUFFER_H

#include "tools/vmfb/Layout_generated.h"

#include "llvm/ADT/StringRef.h"

namespace mlir::halcfg {

/// Returns the root of the FlatBuffer at `offset` in `bytes`, or null if verification fails.
template <class Root> const Root *findRoot(llvm::StringRef bytes, size_t offset = 0) {
  if (bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
      reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint64_t))
    return nullptr;
  flatbuffers::Verifier verifier(bytes.bytes_begin(), bytes.size());
  return verifier.VerifyBufferFromStart<Root>(nullptr, offset)
             ? flatbuffers::GetRoot<Root>(bytes.bytes_begin() + offset)
             : nullptr;
}

/// Returns the tables of a vector. An empty vector may be null.
template <class T>
std::vector<const T *> getTables(const flatbuffers::Vector<flatbuffers::Offset<T>> *tables) {
  std::vector<const T *> result(tables ? tables->size() : 0);
  for (unsigned i = 0; i < result.size(); ++i)
    result[i] = tables->Get(i);
  return result;
}

template <class T> llvm::StringRef getBytes(const flatbuffers::Vector<T> *items) {
  return items ? llvm::StringRef(reinterpret_cast<const char *>(items->Data()),
                                 items->size() * sizeof(T))
               : "";
}

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_FLATBUFFER_H
