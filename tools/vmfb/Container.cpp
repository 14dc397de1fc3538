#include "tools/vmfb/Container.h"

#include "tools/vmfb/FlatBuffer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::support::endian;

namespace mlir::halcfg {

static constexpr StringRef kEntrySignature = "PK\3\4", kEndSignature = "PK\5\6";
/// The FlatBuffer is padded to a multiple of this.
static constexpr size_t kAlignment = 64;

static model::diagnostic makeCorruptionError(const Twine &reason) {
  return makeError("the module is truncated or corrupt: " + reason);
}

/// Returns the ZIP entry at the start of `rest`, with as many of its bytes as are present.
/// IREE never compresses one, and ends each header with the size.
static std::optional<Container::Segment> readEntry(StringRef rest) {
  constexpr size_t kChecksumOffset = 14, kNameSizeOffset = 26, kExtraSizeOffset = 28,
                   kNameOffset = 30;
  if (!rest.starts_with(kEntrySignature) || rest.size() < kNameOffset)
    return std::nullopt;
  const size_t nameSize = read16le(rest.begin() + kNameSizeOffset);
  const size_t headerSize = kNameOffset + nameSize + read16le(rest.begin() + kExtraSizeOffset);
  if (rest.size() < headerSize)
    return std::nullopt;
  return Container::Segment{rest.substr(headerSize, read64le(rest.begin() + headerSize - 8)),
                            rest.substr(kNameOffset, nameSize),
                            read32le(rest.begin() + kChecksumOffset)};
}

Result<> Container::Segment::verify() const {
  return !checksum || crc32(arrayRefFromStringRef(bytes)) == *checksum
             ? Result<>()
             : makeCorruptionError("a ZIP entry of " + Twine(bytes.size()) +
                                   " bytes fails its checksum");
}

bool Container::isRecognized(StringRef start) {
  const std::optional<Segment> first = readEntry(start);
  return (first ? first->bytes : start).substr(8, 4) == "IREE";
}

Result<Container> Container::read(StringRef bytes) {
  if (!isRecognized(bytes))
    return makeError("this is not an IREE module (.vmfb)");
  std::map<const char *, Segment> entries;
  for (StringRef rest = bytes; const std::optional<Segment> entry = readEntry(rest);) {
    entries.emplace(entry->bytes.begin(), *entry);
    rest = bytes.substr(entry->bytes.end() - bytes.begin());
    rest = rest.substr(rest.take_front(kAlignment + kEntrySignature.size()).find(kEntrySignature));
  }
  const Segment firstEntry = entries.empty() ? Segment{bytes} : entries.begin()->second;
  // The archive's last record may have a comment, and the file may be padded.
  constexpr size_t kEndRecordBytes = 22, kMaxTailBytes = 1 << 17;
  if (!entries.empty() &&
      !bytes.take_back(kMaxTailBytes).drop_back(kEndRecordBytes - 4).contains(kEndSignature))
    return makeCorruptionError("its " + Twine(bytes.size()) + " bytes have no ZIP end record");
  RETURN_IF_ERROR(firstEntry.verify());

  // The FlatBuffer comes after its size, and the large segments after it.
  const size_t size = size_t{4} + read32le(firstEntry.bytes.begin());
  const size_t start = firstEntry.bytes.begin() - bytes.begin();
  const auto *root =
      size <= bytes.size() - start ? findRoot<layout::Root>(bytes.substr(start, size), 4) : nullptr;
  if (!root && firstEntry.checksum)
    return makeError("the module is too old or too new for halcfg: it passes its checksum, "
                     "but its FlatBuffer has an unknown layout");
  if (!root)
    return makeCorruptionError("its FlatBuffer of " + Twine(size) + " bytes is invalid");
  const StringRef externalData = bytes.substr(alignTo(start + size, kAlignment));

  Container container{{{"bytecode", root->bytecode_version() >> 16}},
                      {},
                      getBytes(root->bytecode()),
                      firstEntry.checksum.has_value()};
  for (const layout::Dependency *dependency : getTables(root->dependencies()))
    container.versions.emplace(getBytes(dependency->name()).take_front(100), dependency->version());
  size_t totalBytes = 0;
  for (const layout::Segment *definition : getTables(root->segments())) {
    Segment &segment = container.segments.emplace_back(Segment{
        definition->embedded() ? getBytes(definition->embedded())
                               : externalData.substr(definition->offset(), definition->length())});
    // Segments never overlap, which bounds the work of reading them.
    totalBytes += segment.bytes.size();
    if ((!definition->embedded() && segment.bytes.size() != definition->length()) ||
        totalBytes > bytes.size())
      return makeCorruptionError("the segment at offset " + Twine(definition->offset()) +
                                 " does not fit in the file of " + Twine(bytes.size()) + " bytes");
    if (const auto entry = entries.find(segment.bytes.begin());
        entry != entries.end() && entry->second.bytes.size() == segment.bytes.size())
      segment = entry->second;
    else if (!definition->embedded())
      container.hasAllChecksums = false;
  }
  return container;
}

Result<> Container::verifyChecksums() const {
  for (const Segment &segment : segments)
    RETURN_IF_ERROR(segment.verify());
  return {};
}

std::vector<StringRef> Container::findMessages(StringRef prefix) const {
  std::vector<StringRef> messages;
  for (size_t offset = bytecode.find(prefix, 2); offset != StringRef::npos;
       offset = bytecode.find(prefix, offset + std::max(prefix.size(), messages.back().size())))
    messages.push_back(bytecode.substr(offset, read16le(bytecode.begin() + offset - 2)));
  return messages;
}

bool Container::hasText(StringRef text) const {
  return any_of(segments, [&](const Segment &segment) { return segment.bytes == text; });
}

} // namespace mlir::halcfg
