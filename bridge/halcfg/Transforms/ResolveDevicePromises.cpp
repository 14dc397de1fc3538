#include "halcfg/Transforms/PassDetail.h"
#include "mlir/IR/AttrTypeSubElements.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_RESOLVEDEVICEPROMISESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// Returns false if `attr` cannot contain a promise. This keeps names and aliases, of which a
/// module may have very many, out of the replacer's cache.
bool mayHoldPromise(Attribute attr) {
  bool result = isa<DevicePromiseAttr>(attr);
  attr.walkImmediateSubElements([&](Attribute element) { result |= !isa<StringAttr>(element); },
                                [](Type) {});
  return result;
}

/// Resolves the promises whose nearest symbol table is one operation.
class PromiseResolver {
public:
  explicit PromiseResolver(Operation *table) : table(table) {
    replacer.addReplacement([](Type type) { return std::pair(type, WalkResult::skip()); });
    replacer.addReplacement([this](DevicePromiseAttr promise) -> Attribute {
      if (!isDeclared(promise))
        return nullptr;
      return DeviceAffinityAttr::get(promise.getContext(), SymbolRefAttr::get(promise.getDevice()),
                                     promise.getQueueMask());
    });
  }

  void resolveAttributesOf(Operation *op) {
    if (Attribute attrs = resolve(op, op->getRawDictionaryAttrs()))
      op->setDiscardableAttrs(cast<DictionaryAttr>(attrs));
    if (!op->isRegistered()) {
      if (Attribute properties = resolve(op, op->getPropertiesAsAttribute()))
        (void)op->setPropertiesFromAttribute(properties, /*emitError=*/nullptr);
      return;
    }
    if (op->getPropertiesStorage())
      for (StringAttr name : op->getName().getAttributeNames())
        if (Attribute value = resolve(op, op->getInherentAttr(name).value_or(nullptr)))
          op->setInherentAttr(name, value);
  }

  bool hasChanged = false;
  bool hasFailed = false;

private:
  /// Returns the replacement for `attr` of `op`, or null if there is none.
  Attribute resolve(Operation *op, Attribute attr) {
    if (!attr || !mayHoldPromise(attr))
      return nullptr;
    Attribute resolved = replacer.replace(attr);
    if (resolved == attr)
      return nullptr;
    hasChanged |= resolved != nullptr;
    hasFailed |= !resolved;
    if (!resolved)
      attr.walk([&](DevicePromiseAttr promise) {
        if (!isDeclared(promise))
          emitError(op->getLoc(), "'")
              << op->getName()
              << "' op references a promised device that was not declared: " << promise;
      });
    return resolved;
  }

  bool isDeclared(DevicePromiseAttr promise) {
    return symbols.lookupSymbolIn<util::GlobalOp>(table, promise.getDevice()) != nullptr;
  }

  Operation *table;
  SymbolTableCollection symbols;
  AttrTypeReplacer replacer;
};

struct ResolveDevicePromisesPass : impl::ResolveDevicePromisesPassBase<ResolveDevicePromisesPass> {
  void runOnOperation() override {
    bool hasChanged = false;
    SmallVector<Operation *> tables{getOperation()};
    while (!tables.empty()) {
      Operation *table = tables.pop_back_val();
      PromiseResolver resolver(table);
      table->walk<WalkOrder::PreOrder>([&](Operation *op) {
        // The attributes of a nested table could refer to its own symbols or to the enclosing
        // ones, so they are not changed.
        bool isTable = op->hasTrait<OpTrait::SymbolTable>();
        if (!isTable || op == getOperation())
          resolver.resolveAttributesOf(op);
        if (!isTable || op == table)
          return WalkResult::advance();
        tables.push_back(op);
        return WalkResult::skip();
      });
      hasChanged |= resolver.hasChanged;
      if (resolver.hasFailed)
        signalPassFailure();
    }
    if (!hasChanged)
      markAllAnalysesPreserved();
  }
};

} // namespace

} // namespace mlir::halcfg
