#ifndef HALCFG_TOOLS_VMFB_CONTAINER_H
#define HALCFG_TOOLS_VMFB_CONTAINER_H

#include "tools/support/Result.h"

#include "llvm/ADT/StringRef.h"

#include <map>
#include <vector>

namespace mlir::halcfg {

/// The version numbers that a runtime must match, by name, such as `bytecode` and `hal`.
using Versions = std::map<std::string, int64_t>;

/// The parts of a `.vmfb`. They point into its bytes.
struct Container {
  /// One piece of read-only data: a string, an executable or weights.
  struct Segment {
    llvm::StringRef bytes;
    /// Its name and its checksum, if the file is also a ZIP archive, as it is by default.
    llvm::StringRef name = {};
    std::optional<uint32_t> checksum = {};

    Result<> verify() const;
  };

  Versions versions;
  std::vector<Segment> segments;
  /// The host program. It embeds its error messages, each after a 16-bit length.
  llvm::StringRef bytecode;
  /// Whether checksums cover all of the above. They do not if the file is not a ZIP archive.
  bool hasAllChecksums = false;

  /// Returns whether a file is a `.vmfb`. `start` must hold at least its first 256 bytes.
  static bool isRecognized(llvm::StringRef start);

  /// `bytes` must be aligned as a memory buffer is.
  static Result<Container> read(llvm::StringRef bytes);

  /// Checks each segment that has a checksum. Unlike `read`, this reads all the weights.
  Result<> verifyChecksums() const;

  /// Returns the messages in `bytecode` that begin with `prefix`.
  std::vector<llvm::StringRef> findMessages(llvm::StringRef prefix) const;

  /// Returns whether a segment is exactly `text`. The arguments of device queries are segments.
  bool hasText(llvm::StringRef text) const;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_CONTAINER_H
