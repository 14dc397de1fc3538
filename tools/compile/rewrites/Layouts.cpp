#include "tools/asm/Lexer.h"
#include "tools/compile/rewrites/GenericOps.h"
#include "tools/compile/rewrites/KernelAnalysis.h"
#include "tools/compile/rewrites/Rewrites.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::halcfg {
namespace {

/// The order in which IREE lists the layouts of one device's executables.
struct LayoutOrder {
  llvm::StringMap<size_t> indexByFormat;
  size_t layoutCount = 0;

  explicit LayoutOrder(const model::device &device) {
    std::optional<size_t> identityIndex;
    const std::vector<model::device_target> alternatives = get_targets(device);
    for (const model::device_target &target : llvm::reverse(alternatives)) {
      for (const model::executable_target &executable : target.executables) {
        const StringRef resolver = executable.get_encoding_resolver().text;
        const bool isIdentity = resolver.empty() || resolver.contains(iree::kIdentityResolver);
        const size_t index = isIdentity ? identityIndex.value_or(layoutCount) : layoutCount;
        if (!indexByFormat.try_emplace(executable.get_format(), index).second)
          continue;
        layoutCount = std::max(layoutCount, index + 1);
        if (isIdentity)
          identityIndex = index;
      }
    }
  }
};

} // namespace

/// Returns the format of `variant`, or an empty string if its target has an unexpected form.
static std::string getFormat(Operation *variant) {
  StringRef target = getVariantTarget(variant);
  if (!target.consume_front(iree::kTargetPrefix))
    return {};
  Lexer lexer(target);
  return !lexer.nextItem().empty() && lexer.consume(",") ? Lexer::getName(lexer.next()) : "";
}

/// Returns `text`, the variant of `format`, with each list of layouts reduced to the variant's own
/// item. The lists are inside IREE's types, which are only available as text. `orders` are those of
/// the devices that may run the executable.
static Result<std::string> selectLayouts(StringRef text, StringRef format,
                                         ArrayRef<const LayoutOrder *> orders) {
  std::string result;
  const char *copiedEnd = text.begin();
  for (Lexer lexer(text); !lexer.peek().empty();) {
    if (lexer.next() != iree::kLayouts || !lexer.consume("<") || !lexer.consume("["))
      continue;
    result.append(copiedEnd, lexer.getPosition());
    SmallVector<StringRef> layouts;
    do
      layouts.push_back(lexer.nextItem());
    while (lexer.consume(","));

    llvm::SmallSetVector<StringRef, 2> candidates;
    for (const LayoutOrder *order : orders)
      if (order->layoutCount == layouts.size() && order->indexByFormat.contains(format))
        candidates.insert(layouts[order->indexByFormat.lookup(format)]);
    if (llvm::all_equal(layouts))
      candidates.insert(layouts[0]);
    if (candidates.size() != 1)
      return iree::makeFormError("a tensor does not have one layout for each variant");
    result += candidates[0];
    copiedEnd = lexer.getPosition();
  }
  result.append(copiedEnd, text.end());
  return result;
}

Result<> separateLayouts(ArrayRef<model::device> devices, GenericModule &module) {
  RETURN_IF_ERROR(verifyKernels(module.getRoot()));
  const std::vector<LayoutOrder> orders(devices.begin(), devices.end());
  for (Operation &executable : module.getRoot().getOps()) {
    if (!isOp(&executable, iree::kExecutable))
      continue;
    const SmallVector<Operation *> variants = findOps(&executable, iree::kVariant);
    const auto formats = llvm::map_to_vector(variants, getFormat);

    // An executable has a variant for each format of each device that runs it.
    SmallVector<const LayoutOrder *> matchingOrders;
    for (const LayoutOrder &order : orders)
      if (llvm::all_of(order.indexByFormat.keys(),
                       [&](StringRef format) { return llvm::is_contained(formats, format); }))
        matchingOrders.push_back(&order);
    for (const auto [variant, format] : llvm::zip_equal(variants, formats)) {
      ASSIGN_OR_RETURN(std::string text,
                       selectLayouts(module.getText(variant), format, matchingOrders));
      module.replaceText(variant, std::move(text));
    }
  }
  return {};
}

} // namespace mlir::halcfg
