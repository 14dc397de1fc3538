#include "tools/asm/Expander.h"

#include "tools/asm/ModuleDeviceIndex.h"
#include "tools/support/Encoding.h"
#include "tools/support/Result.h"

#include "halcfg/impl/support/element_types.hpp"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;

namespace mlir::halcfg {
namespace {

/// Copies a module through a buffer of fixed size. Nearly all of a model is weights, in strings
/// that may be longer than the buffer, so this class does not tokenize: it skips to the next
/// character that may change its state, and uses a `Lexer` only where an attribute starts.
class StreamExpander {
public:
  StreamExpander(StringRef file, ReadCallback read, DeviceLookup lookup, raw_ostream &out,
                 StreamObserver *observer)
      : file(file), read(read), aliasExpander(lookup, errors), out(out), observer(observer) {}

  model::diagnostics run() && {
    RETURN_IF_ERROR(verifyIsText(file, lookAhead(4)));
    while (errors.report_count() < kMaxErrorCount && !lookAhead(1).empty()) {
      cursor += std::strcspn(cursor, stopCharacters);
      if (cursor != end)
        scanCharacter();
    }
    flush();
    return std::move(errors);
  }

private:
  /// Small enough to stay in the cache between being read, scanned and written.
  static constexpr size_t kChunkBytes = 128 << 10;
  static constexpr size_t kMaxAliasBytes = 1 << 20;
  static constexpr size_t kCapacity =
      SourceLocation::kContextBytes + 2 * kMaxAliasBytes + kChunkBytes;
  static constexpr unsigned kMaxErrorCount = 20;

  // A state is represented by the characters at which skipping stops.
  static constexpr char kCode[] = "\n\"/#hfi";
  static constexpr char kString[] = "\n\"\\";
  static constexpr char kComment[] = "\n\r";

  void scanCharacter() {
    switch (*cursor) {
    case '\n':
      ++line;
      lineStart = getOffset() + 1;
      [[fallthrough]];
    case '\r':
      stopCharacters = kCode;
      break;
    case '"':
      if (stopCharacters == kCode &&
          lookAhead(kDeviceTargetsKey.size() + 1).drop_front() == kDeviceTargetsKey)
        notifyObserver();
      stopCharacters = stopCharacters == kString ? kCode : kString;
      break;
    case '\\':
      if (const StringRef escape = lookAhead(2); escape == "\\\"" || escape == "\\\\")
        ++cursor;
      break;
    case '/':
      stopCharacters = lookAhead(2) == "//" ? kComment : kCode;
      break;
    case '#':
      notifyObserver();
      if (lookAhead(4) == "#hal" &&
          Lexer(lookAhead(kMaxAliasBytes)).peekHALAttribute() == HALAttribute::DeviceAlias)
        return replaceAlias();
      break;
    case 'h':
      if (lookAhead(kDeviceTargetsKey.size()) == kDeviceTargetsKey)
        notifyObserver();
      break;
    case 'f':
    case 'i':
      if (const StringRef next = lookAhead(model::element_type_context).drop_front();
          observer && !next.empty() &&
          (isDigit(next[0]) || next.starts_with("nt") || next.starts_with("loat")))
        cursor += observer->observeType(getLocation(), errors) - 1;
      break;
    default: // A null byte.
      break;
    }
    ++cursor;
  }

  SourceLocation getLocation() const {
    return {file, StringRef(buffer.get(), end - buffer.get()), cursor, line,
            getOffset() - lineStart + 1};
  }

  void notifyObserver() {
    if (!observer || getOffset() < observedEnd)
      return;
    const StringRef text = lookAhead(kMaxAliasBytes);
    observedEnd = getOffset() + observer->observeAttribute(text, getLocation(), errors);
  }

  void replaceAlias() {
    Lexer lexer(lookAhead(kMaxAliasBytes));
    const SourceLocation start = getLocation();
    const std::optional<std::string> target = aliasExpander.expand(lexer, start);
    flush();
    if (target && errors.empty())
      out << *target;

    const SourceLocation after = start.advanceTo(lexer.getPosition());
    unwritten = cursor = after.position;
    line = after.line;
    lineStart = getOffset() - (after.column - 1);
  }

  /// Returns the next `count` bytes, or fewer at the end of the input, reading as often as needed.
  StringRef lookAhead(size_t count) {
    while (static_cast<size_t>(end - cursor) < count && !isAtEndOfInput) {
      if (cursor == end || end + kChunkBytes > buffer.get() + kCapacity)
        discardScanned();
      Result<size_t> size = read({end, kChunkBytes});
      isAtEndOfInput = !size || *size == 0;
      if (size)
        end += *size;
      else
        errors.add({locateFile(file), "cannot read this: " + getErrorMessage(size)});
      *end = '\0'; // Stops strcspn.
    }
    return StringRef(cursor, end - cursor).take_front(count);
  }

  /// Discards the scanned bytes, except the context that a diagnostic shows before the cursor.
  void discardScanned() {
    flush();
    const size_t droppedCount =
        std::max<size_t>(cursor - buffer.get(), SourceLocation::kContextBytes) -
        SourceLocation::kContextBytes;
    end -= droppedCount;
    std::memmove(buffer.get(), buffer.get() + droppedCount, end - buffer.get());
    unwritten = cursor -= droppedCount;
    bufferOffset += droppedCount;
  }

  void flush() {
    if (errors.empty())
      out.write(unwritten, cursor - unwritten);
    unwritten = cursor;
  }

  uint64_t getOffset() const { return bufferOffset + (cursor - buffer.get()); }

  StringRef file;
  ReadCallback read;
  model::diagnostics errors;
  AliasExpander aliasExpander;
  raw_ostream &out;
  StreamObserver *observer;

  std::unique_ptr<char[]> buffer = std::make_unique_for_overwrite<char[]>(kCapacity + 1);
  const char *unwritten = buffer.get();
  const char *cursor = buffer.get();
  char *end = buffer.get();
  bool isAtEndOfInput = false;

  const char *stopCharacters = kCode;
  uint64_t line = 1;
  /// Offsets in the file.
  uint64_t lineStart = 0;
  uint64_t bufferOffset = 0;
  uint64_t observedEnd = 0;
};

} // namespace

model::diagnostics expandAliases(StringRef file, ReadCallback read, DeviceLookup lookup,
                                 raw_ostream &out, StreamObserver *observer) {
  return StreamExpander(file, read, lookup, out, observer).run();
}

model::diagnostics expandAliases(StringRef file, ArrayRef<StringRef> parts, DeviceLookup lookup,
                                 raw_ostream &out) {
  StringRef rest;
  const auto read = [&](MutableArrayRef<char> buffer) {
    while (rest.empty() && !parts.empty())
      rest = parts.consume_front();
    const StringRef chunk = rest.take_front(buffer.size());
    llvm::copy(chunk, buffer.begin());
    rest = rest.drop_front(chunk.size());
    return chunk.size();
  };
  return expandAliases(file, read, lookup, out);
}

} // namespace mlir::halcfg
