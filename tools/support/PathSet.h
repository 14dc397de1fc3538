#ifndef HALCFG_TOOLS_SUPPORT_PATHSET_H
#define HALCFG_TOOLS_SUPPORT_PATHSET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::halcfg {

/// A set of files, compared by identity and not by name. A directory adds its `*.toml` files.
class PathSet {
public:
  explicit PathSet(llvm::ArrayRef<std::string> paths) {
    for (const std::string &path : paths)
      add(path);
  }

  void add(llvm::StringRef path) {
    if (llvm::sys::fs::UniqueID id; !llvm::sys::fs::getUniqueID(path, id))
      ids.insert(id);
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error))
      if (const llvm::StringRef name = llvm::sys::path::filename(entry->path());
          name.ends_with_insensitive(".toml") && !name.starts_with(".") &&
          !llvm::sys::fs::is_directory(entry->path()))
        add(entry->path());
  }

  bool contains(llvm::StringRef path) const {
    llvm::sys::fs::UniqueID id;
    return !llvm::sys::fs::getUniqueID(path, id) && ids.contains(id);
  }

private:
  llvm::DenseSet<llvm::sys::fs::UniqueID> ids;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_PATHSET_H
