#include "tools/vmfb/ModuleDiff.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace mlir::halcfg {

/// Returns the total size of `parts` and a hash of their contents.
static model::value computeDigest(ArrayRef<StringRef> parts) {
  size_t byteCount = 0;
  std::string hashes;
  for (const StringRef part : parts) {
    byteCount += part.size();
    hashes += utohexstr(xxh3_64bits(part)) + ' ';
  }
  return model::make_value(
      formatv("{0} bytes, hash {1:x-16}", byteCount, xxh3_64bits(hashes)).str());
}

static model::value summarizeContents(const Module &module, model::library &profiles) {
  std::vector<StringRef> kernels, constants;
  std::set<const char *> kernelAddresses;
  for (const Binary &binary : module.binaries)
    kernelAddresses.insert(binary.segment.bytes.begin());
  for (const Container::Segment &segment : module.container.segments)
    (kernelAddresses.contains(segment.bytes.begin()) ? kernels : constants)
        .push_back(segment.bytes);

  model::value summary;
  model::set_at(summary, "runtimes", describeRuntimes(module.getRuntimes(profiles)));
  model::set_at(summary, "kernels", computeDigest(kernels));
  model::set_at(summary, "constants", computeDigest(constants));
  model::set_at(summary, "bytecode", computeDigest(module.container.bytecode));
  return summary;
}

std::vector<model::difference> diffContents(const Module &a, const Module &b,
                                            model::library &profiles) {
  const StringRef bytesA = a.file->getBuffer(), bytesB = b.file->getBuffer();
  if (bytesA == bytesB)
    return {};
  const model::value summaryA = summarizeContents(a, profiles);
  const model::value summaryB = summarizeContents(b, profiles);
  std::vector<model::difference> differences;
  for (const model::value &entry : summaryA.entries())
    if (entry != summaryB[entry.key])
      differences.push_back({"module." + entry.key, entry, summaryB[entry.key]});
  // Function names, debug information and the archive's headers are in none of the parts.
  if (differences.empty())
    differences.push_back({"module.file", computeDigest(bytesA), computeDigest(bytesB)});
  return differences;
}

} // namespace mlir::halcfg
