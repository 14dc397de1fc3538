#include "tools/run/Inputs.h"

#include "tools/support/InputFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

using namespace llvm;

namespace mlir::halcfg {

using Variation = InputGenerator::Variation;

/// Appends `argument` to `expanded`. IREE ignores whitespace around a flag's name and value.
static Result<> appendArgument(StringRef argument, unsigned depth, Arguments &expanded) {
  constexpr unsigned kMaxDepth = 16;
  const auto [name, value] = argument.trim().split('=');
  if (name.rtrim() != "--flagfile") {
    expanded.append({(name.rtrim() + (argument.contains('=') ? "=" : "") + value.ltrim()).str()});
    return {};
  }
  const StringRef path = value.ltrim();
  if (depth == kMaxDepth)
    return makeError("--flagfile=" + path + " is nested more than " + Twine(kMaxDepth) + " deep");
  ASSIGN_OR_RETURN(const Buffer file, readFile(path));
  for (const StringRef line : split(file->getBuffer(), '\n'))
    if (const StringRef flag = line.trim();
        !flag.empty() && !flag.starts_with("#") && !flag.starts_with("//"))
      RETURN_IF_ERROR(appendArgument(flag, depth + 1, expanded));
  return {};
}

Result<Arguments> expandFlagFiles(ArrayRef<std::string> arguments) {
  Arguments expanded;
  for (const std::string &argument : arguments)
    RETURN_IF_ERROR(appendArgument(argument, 0, expanded));
  return expanded;
}

bool FunctionInput::isUniform() const {
  const auto isEqual = [&](double value) {
    return value == values[0] || (std::isnan(value) && std::isnan(values[0]));
  };
  if (tensor.type.empty() || tensor.getByteCount() <= tensor.getElementSize())
    return false;
  // Comparing the bytes at an offset of one element covers both parts of a complex number.
  const StringRef bytes = tensor.bytes;
  const size_t size = std::min(tensor.getElementSize(), bytes.size());
  return text.empty() ? bytes.drop_front(size) == bytes.drop_back(size) : all_of(values, isEqual);
}

/// Consumes the header of a `.npy` array from `data`, and returns its type in IREE's notation.
/// Returns an empty string if the header is invalid.
static std::string consumeNumPyHeader(StringRef &data) {
  constexpr size_t kVersionSize = 2;
  if (!data.consume_front("\x93NUMPY") || data.size() < kVersionSize + sizeof(uint32_t))
    return "";
  const bool isVersion1 = data[0] == 1;
  const size_t start = kVersionSize + (isVersion1 ? sizeof(uint16_t) : sizeof(uint32_t));
  const size_t size = isVersion1 ? support::endian::read16le(data.data() + kVersionSize)
                                 : support::endian::read32le(data.data() + kVersionSize);
  const StringRef header = data.substr(start, size);
  data = data.substr(start + size);

  SmallVector<StringRef> dtype, shape, dimensions;
  unsigned elementSize = 0;
  if (!Regex("'descr': *'[<|=]?([biufc])([0-9]+)'").match(header, &dtype) ||
      !Regex("'shape': *\\(([0-9, ]*)\\)").match(header, &shape) ||
      dtype[2].getAsInteger(10, elementSize))
    return "";
  SplitString(shape[1], dimensions, ", ");
  const StringMap<StringRef> prefixes{{"i", "si"}, {"u", "ui"}, {"f", "f"}, {"c", "cf"}};
  const std::string element =
      dtype[1] == "b" ? "i1" : (prefixes.lookup(dtype[1]) + Twine(8 * elementSize)).str();
  dimensions.push_back(element);
  return join(dimensions, "x");
}

/// Parses a splat or a list, such as `[1 2][3 4]`. An empty `text` means zero.
static std::vector<double> parseValues(StringRef text) {
  SmallVector<StringRef> tokens;
  SplitString(text, tokens, " \t\n,[]");
  std::vector<double> values(std::max<size_t>(tokens.size(), 1));
  for (auto [value, token] : zip(values, tokens))
    value = std::strtod(token.str().c_str(), nullptr);
  return values;
}

Result<std::vector<FunctionInput>> readInputs(const Arguments &arguments) {
  std::vector<FunctionInput> inputs;
  // By path, the offset at which `+FILE` continues reading.
  StringMap<size_t> offsets;
  for (const Argument &argument : arguments) {
    if (argument.name != "input" || argument.separator != Argument::Separator::Equals)
      continue;
    StringRef text = argument.value;
    const bool isBuffer = text.consume_front("&");
    const bool isNumPy = text.find_first_of("@+*") == 0;
    const auto [type, data] = isNumPy ? std::pair(StringRef(), text) : text.split('=');
    if (double scalar = 0; text.starts_with("(") || !text.getAsDouble(scalar)) {
      inputs.push_back({text.str()});
      continue;
    }
    if (data.find_first_of("@+*") != 0) {
      inputs.push_back({text.str(), {type.trim().str()}, parseValues(data), isBuffer});
      continue;
    }

    ASSIGN_OR_RETURN(const Buffer file, readFile(data.drop_front()));
    size_t &offset = offsets[data.drop_front()];
    StringRef unread = file->getBuffer().substr(data.starts_with("@") ? 0 : offset);
    do {
      Tensor tensor{isNumPy ? consumeNumPyHeader(unread) : type.trim().str()};
      if (tensor.getElementSize() == 0)
        return makeError("cannot read " + argument.toString() + ": its element type is unknown");
      tensor.bytes = unread.take_front(tensor.getByteCount());
      unread = unread.substr(tensor.bytes.size());
      inputs.push_back({"", tensor, tensor.getNumbers(), isBuffer});
    } while (data.starts_with("*") && !unread.empty());
    offset = file->getBufferSize() - unread.size();
  }
  for (const FunctionInput &input : inputs)
    if (!input.tensor.type.empty() && input.tensor.getElementSize() == 0)
      return makeError("cannot read an --input of type " + input.tensor.type +
                       ": its element type is unknown");
  return inputs;
}

/// Returns the replacement for the tensor of `input`, or std::nullopt if `variation` leaves it
/// unchanged.
static std::optional<Tensor> varyTensor(const FunctionInput &input, Variation variation,
                                        bool hasIndexInputs, std::mt19937 &random) {
  if (variation == Variation::None)
    return std::nullopt;
  const std::string &type = input.tensor.type;
  const double magnitude = getMedianMagnitude(input.values);
  if (hasIndexInputs && input.hasIndexType()) {
    if (variation != Variation::Indices || !input.isUniform())
      return std::nullopt;
    return Tensor::createRandom(type, 0, std::max(magnitude, 1.0), random);
  }
  if (variation != Variation::Signed && !input.isUniform())
    return std::nullopt;
  if (!input.tensor.isFloat())
    return Tensor::createRandomBits(type, random);
  if (magnitude == 0)
    return Tensor::createRandom(type, variation == Variation::Signed ? -1 : 0, 1, random);
  if (variation == Variation::Signed)
    return Tensor::createRandom(type, -2 * magnitude, 2 * magnitude, random);
  const double value = std::copysign(magnitude, input.values[0]);
  return Tensor::createRandom(type, value / 2, value * 1.5, random);
}

/// Returns a non-zero scalar close to `text`. Its type is unknown, so an integer stays an integer.
/// A positive integer does not increase, since it may be a bound.
static std::string varyScalar(StringRef text) {
  if (int64_t integer = 0; !text.getAsInteger(10, integer))
    return std::to_string(integer > 1 ? integer - 1 : 1);
  double real = 0;
  return text.getAsDouble(real) ? text.str() : formatv("{0:e6}", real == 0 ? 1 : real * 0.75).str();
}

Result<std::vector<std::string>> InputGenerator::generateFlags(Variation variation) const {
  std::vector<std::string> flags;
  for (const auto [index, input] : enumerate(inputs)) {
    const std::string prefix = input.isBuffer ? "--input=&" : "--input=";
    if (input.tensor.type.empty()) {
      flags.push_back(prefix +
                      (variation == Variation::Indices ? varyScalar(input.text) : input.text));
      continue;
    }
    std::mt19937 random(index);
    const std::optional<Tensor> varied = varyTensor(input, variation, hasIndexInputs, random);
    if (!varied && !input.text.empty()) {
      flags.push_back(prefix + input.text);
      continue;
    }
    const Tensor &tensor = varied ? *varied : input.tensor;
    const std::string path =
        scratch.getPath(formatv("input{0}-{1:x-}.bin", index, xxh3_64bits(tensor.bytes)).str());
    RETURN_IF_ERROR(writeFile(path, tensor.bytes));
    flags.push_back(formatv("{0}{1}=@{2}", prefix, tensor.type, path));
  }
  return flags;
}

Result<> writeFile(StringRef path, StringRef contents) {
  return toResult(writeToOutput(path, [&](raw_ostream &os) {
    os << contents;
    return Error::success();
  }));
}

} // namespace mlir::halcfg
