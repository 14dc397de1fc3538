// Reads `linalg` operations from their generic form.

#ifndef HALCFG_TOOLS_COMPILE_REWRITES_LINALGOP_H
#define HALCFG_TOOLS_COMPILE_REWRITES_LINALGOP_H

#include "tools/compile/rewrites/GenericOps.h"

#include <optional>

namespace mlir::halcfg {

inline bool isLinalgOp(Operation *op) { return op && getDialectName(op) == "linalg"; }

inline Block &getBody(Operation *op) { return op->getRegion(0).front(); }

/// Whether the body of `op` directly contains an operation that has one of `names`.
bool bodyContains(Operation *op, const auto &...names) {
  return llvm::any_of(op->getRegion(0).getOps(),
                      [&](Operation &nested) { return isOp(&nested, names...); });
}

/// Returns the indexing map of each operand of `op`, or none if `op` does not state them.
inline SmallVector<AffineMap> getIndexingMaps(Operation *op) {
  auto maps = getProperties(op).getAs<ArrayAttr>(iree::kIndexingMaps);
  if (!maps)
    maps = dyn_cast_if_present<ArrayAttr>(op->getDiscardableAttr(iree::kMemoizedMaps));
  if (!maps || !llvm::all_of(maps, llvm::IsaPred<AffineMapAttr>))
    return {};
  return SmallVector<AffineMap>(maps.getAsValueRange<AffineMapAttr>());
}

/// A structured `linalg` operation on tensors.
struct LinalgOp {
  Operation *op;
  /// One for each operand: first the inputs, then an initial value for each result.
  SmallVector<AffineMap> maps = {};

  /// Returns std::nullopt if `op` is null or another kind of operation.
  static std::optional<LinalgOp> match(Operation *op) {
    if (!isLinalgOp(op) || op->getNumResults() == 0 || op->getNumRegions() != 1 ||
        !isa<RankedTensorType>(op->getResultTypes()[0]))
      return std::nullopt;
    if (SmallVector<AffineMap> maps = getIndexingMaps(op); !maps.empty())
      return LinalgOp{op, std::move(maps)};
    if (!isOp(op, "linalg.fill"))
      return std::nullopt;
    const int64_t rank = cast<RankedTensorType>(op->getResultTypes()[0]).getRank();
    return LinalgOp{op,
                    {AffineMap::get(rank, 0, op->getContext()),
                     AffineMap::getMultiDimIdentityMap(rank, op->getContext())}};
  }

  unsigned getInputCount() const { return op->getNumOperands() - op->getNumResults(); }
  unsigned getLoopCount() const { return maps.back().getNumDims(); }
  bool isParallelLoop(unsigned loop) const { return maps.back().isFunctionOfDim(loop); }
  bool hasReduction() const { return maps.back().getNumResults() < getLoopCount(); }

  /// Returns the structured operation that computes the operand at `index`, if there is one.
  std::optional<LinalgOp> getProducer(unsigned index) const {
    return match(op->getOperand(index).getDefiningOp());
  }
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_REWRITES_LINALGOP_H
