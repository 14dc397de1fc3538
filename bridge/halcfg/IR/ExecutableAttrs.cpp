#include "halcfg/IR/HALOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::halcfg;

//===----------------------------------------------------------------------===//
// #hal.executable.target
//===----------------------------------------------------------------------===//

std::string ExecutableTargetAttr::getSymbolNameFragment() const {
  return sanitizeSymbolName(getFormat().getValue().lower());
}

bool ExecutableTargetAttr::isGenericOf(ExecutableTargetAttr specific) const {
  return getBackend() == specific.getBackend() && getFormat() == specific.getFormat() &&
         llvm::all_of(getConfiguration(), [&](NamedAttribute entry) {
           return specific.getConfiguration().get(entry.getName()) == entry.getValue();
         });
}

ExecutableTargetAttr ExecutableTargetAttr::lookup(Operation *op) {
  for (; op; op = op->getParentOp()) {
    if (auto variant = dyn_cast<ExecutableVariantOp>(op))
      return variant.getTarget();
    if (auto target =
            op->getAttrOfType<ExecutableTargetAttr>(HALDialect::kExecutableTargetAttrName))
      return target;
  }
  return {};
}

//===----------------------------------------------------------------------===//
// #hal.executable.object
//===----------------------------------------------------------------------===//

Attribute ExecutableObjectAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  NamedAttrList fields;
  if (parser.parseLess() || parser.parseOptionalAttrDict(fields) || parser.parseGreater())
    return {};
  return parser.getChecked<ExecutableObjectAttr>(
      loc, parser.getContext(), dyn_cast_if_present<StringAttr>(fields.get("path")),
      fields.get("data"));
}

void ExecutableObjectAttr::print(AsmPrinter &printer) const {
  printer << "<{path = " << getPath();
  if (getData())
    printer << ", data = " << getData();
  printer << "}>";
}

LogicalResult ExecutableObjectAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                           StringAttr path, Attribute data) {
  if (!path)
    return emitError() << "an object needs a string `path`";
  if (data && !isa<StringAttr, DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(data))
    return emitError() << "an object's `data` must be a string or dense elements, not " << data;
  return success();
}

void ExecutableObjectAttr::filterObjects(ArrayAttr objects, ArrayRef<StringRef> extensions,
                                         SmallVectorImpl<ExecutableObjectAttr> &matches) {
  if (!objects)
    return;
  for (auto object : objects.getAsRange<ExecutableObjectAttr>())
    if (llvm::is_contained(extensions, llvm::sys::path::extension(object.getPath())))
      matches.push_back(object);
}

FailureOr<std::string>
ExecutableObjectAttr::getAbsolutePath(ArrayRef<std::string> searchPaths) const {
  std::string workingDirectory;
  for (const std::string &directory :
       llvm::concat<const std::string>(ArrayRef(workingDirectory), searchPaths)) {
    SmallString<256> path(llvm::sys::path::is_absolute(getPath().getValue()) ? "" : directory);
    llvm::sys::path::append(path, getPath().getValue());
    if (llvm::sys::fs::is_regular_file(path) && !llvm::sys::fs::make_absolute(path))
      return std::string(path);
  }
  return failure();
}

static std::optional<std::string> getBytes(Attribute data) {
  if (auto text = dyn_cast<StringAttr>(data))
    return text.str();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(data)) {
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob)
      return std::nullopt;
    return std::string(blob->getData().begin(), blob->getData().end());
  }
  // A splat stores one element for all.
  auto elements = cast<DenseElementsAttr>(data);
  std::string bytes;
  for (int64_t copies = elements.isSplat() ? elements.size() : 1; copies > 0; --copies)
    llvm::append_range(bytes, elements.getRawData());
  return bytes;
}

std::optional<std::string> ExecutableObjectAttr::loadData(ArrayRef<std::string> searchPaths) const {
  if (getData())
    return getBytes(getData());
  FailureOr<std::string> path = getAbsolutePath(searchPaths);
  if (failed(path))
    return std::nullopt;
  auto file = llvm::MemoryBuffer::getFile(*path);
  return file ? std::optional((*file)->getBuffer().str()) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// #hal.executable.objects
//===----------------------------------------------------------------------===//

Attribute ExecutableObjectsAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Attribute> targets, objects;
  auto parseEntry = [&] {
    return failure(parser.parseAttribute(targets.emplace_back()) || parser.parseEqual() ||
                   parser.parseAttribute(objects.emplace_back()));
  };
  if (parser.parseLess() ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Braces, parseEntry) ||
      parser.parseGreater())
    return {};
  Builder &builder = parser.getBuilder();
  return parser.getChecked<ExecutableObjectsAttr>(
      loc, parser.getContext(), builder.getArrayAttr(targets), builder.getArrayAttr(objects));
}

void ExecutableObjectsAttr::print(AsmPrinter &printer) const {
  printer << "<{";
  llvm::interleaveComma(
      llvm::zip_equal(getTargets(), getTargetObjects()), printer,
      [&](auto entry) { printer << std::get<0>(entry) << " = " << std::get<1>(entry); });
  printer << "}>";
}

LogicalResult ExecutableObjectsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                            ArrayAttr targets, ArrayAttr targetObjects) {
  if (targets.size() != targetObjects.size())
    return emitError() << "must have one list of objects for each target";
  for (auto [target, objects] : llvm::zip_equal(targets, targetObjects)) {
    if (!isa<ExecutableTargetAttr>(target))
      return emitError() << "keys must be #hal.executable.target attributes, not " << target;
    auto list = dyn_cast<ArrayAttr>(objects);
    if (!list || !llvm::all_of(list, llvm::IsaPred<ExecutableObjectAttr>))
      return emitError() << "values must be arrays of #hal.executable.object, not " << objects;
  }
  return success();
}

std::optional<ArrayAttr>
ExecutableObjectsAttr::getApplicableObjects(ExecutableTargetAttr target) const {
  SmallVector<Attribute> applicable;
  for (auto [key, objects] : llvm::zip_equal(getTargets(), getTargetObjects()))
    if (cast<ExecutableTargetAttr>(key).isGenericOf(target))
      llvm::append_range(applicable, cast<ArrayAttr>(objects));
  if (applicable.empty())
    return std::nullopt;
  return ArrayAttr::get(getContext(), applicable);
}
