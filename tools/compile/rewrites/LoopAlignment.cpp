#include "tools/compile/rewrites/LinalgOp.h"
#include "tools/compile/rewrites/Rewrites.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::halcfg {

/// Replaces `linalgOp` with a `linalg.generic` that has its body and maps, and the new `operands`.
static void replaceWithGeneric(LinalgOp &linalgOp, ArrayRef<Value> operands) {
  Operation *oldOp = linalgOp.op;
  GenericBuilder builder(oldOp);
  const auto iterators =
      llvm::map_to_vector(llvm::seq(linalgOp.getLoopCount()), [&](unsigned loop) {
        return Attribute(OpaqueAttr::get(builder.getStringAttr("linalg"),
                                         linalgOp.isParallelLoop(loop) ? "iterator_type<parallel>"
                                                                       : "iterator_type<reduction>",
                                         builder.getNoneType()));
      });
  const auto resultCount = static_cast<int32_t>(oldOp->getNumResults());
  const int32_t inputCount = static_cast<int32_t>(operands.size()) - resultCount;
  linalgOp.op = builder.buildOp(
      "linalg.generic", operands, oldOp->getResultTypes(),
      {{iree::kIndexingMaps, builder.getAffineMapArrayAttr(linalgOp.maps)},
       {iree::kIteratorTypes, builder.getArrayAttr(iterators)},
       {"operandSegmentSizes", builder.getDenseI32ArrayAttr({inputCount, resultCount})}},
      /*regionCount=*/1);
  linalgOp.op->getRegion(0).takeBody(oldOp->getRegion(0));
  oldOp->replaceAllUsesWith(linalgOp.op);
  oldOp->erase();
}

/// Whether each element of the result of `producer` depends only on elements of its inputs.
static bool isElementwise(const LinalgOp &producer) {
  return producer.op->getNumResults() == 1 && producer.maps.back().isPermutation() &&
         getBody(producer.op).getArguments().back().use_empty() &&
         !bodyContains(producer.op, "linalg.index");
}

/// Inlines `producer`, which computes the input of `consumer` at `index`, into `consumer`.
static void fuseProducer(LinalgOp &consumer, unsigned index, const LinalgOp &producer) {
  Block &body = getBody(consumer.op), &producerBody = getBody(producer.op);
  const AffineMap producerLoops =
      inversePermutation(producer.maps.back()).compose(consumer.maps[index]);
  SmallVector<Value> operands(consumer.op->getOperands());
  IRMapping mapping;
  for (const unsigned input : llvm::reverse(llvm::seq(producer.getInputCount()))) {
    const BlockArgument element = producerBody.getArgument(input);
    mapping.map(element, body.insertArgument(index + 1, element.getType(), element.getLoc()));
    operands.insert(operands.begin() + index + 1, producer.op->getOperand(input));
    consumer.maps.insert(consumer.maps.begin() + index + 1,
                         producer.maps[input].compose(producerLoops));
  }
  OpBuilder builder = OpBuilder::atBlockBegin(&body);
  for (Operation &op : llvm::drop_end(producerBody))
    builder.clone(op, mapping);
  body.getArgument(index).replaceAllUsesWith(
      mapping.lookupOrDefault(producerBody.back().getOperand(0)));
  body.eraseArgument(index);
  operands.erase(operands.begin() + index);
  consumer.maps.erase(consumer.maps.begin() + index);
  replaceWithGeneric(consumer, operands);
  if (producer.op->use_empty())
    producer.op->erase();
}

/// Reorders the loops of `linalgOp` so that those in `leadingLoops` come first, in that order.
static void interchangeLoops(LinalgOp &linalgOp, AffineMap leadingLoops) {
  const unsigned loopCount = linalgOp.getLoopCount();
  SetVector<unsigned> order;
  for (const unsigned dimension : llvm::seq(leadingLoops.getNumResults()))
    order.insert(leadingLoops.getDimPosition(dimension));
  order.insert_range(llvm::seq(loopCount));
  if (llvm::is_sorted(order))
    return;

  MLIRContext *context = linalgOp.op->getContext();
  const AffineMap oldLoops =
      inversePermutation(AffineMap::getPermutationMap(order.getArrayRef(), context));
  for (AffineMap &map : linalgOp.maps)
    map = map.compose(oldLoops);
  for (Operation *op : findOps(linalgOp.op, "linalg.index")) {
    const int64_t loop = getProperties(op).getAs<IntegerAttr>("dim").getInt();
    setProperty(op, "dim", Builder(context).getI64IntegerAttr(oldLoops.getDimPosition(loop)));
  }
  replaceWithGeneric(linalgOp, SmallVector<Value>(linalgOp.op->getOperands()));
}

/// Fuses elementwise producers into `linalgOp`, and orders its loops like the dimensions of its
/// result if it has a reduction, or else of its first input that a structured operation computes.
static void alignOperation(LinalgOp linalgOp) {
  std::optional<AffineMap> sharedTensorMap;
  for (unsigned index = 0; index < linalgOp.getInputCount();) {
    const std::optional<LinalgOp> producer = linalgOp.getProducer(index);
    if (producer && isElementwise(*producer) &&
        (linalgOp.hasReduction() || !linalgOp.maps[index].isIdentity())) {
      fuseProducer(linalgOp, index, *producer);
      continue;
    }
    if (producer && !sharedTensorMap)
      sharedTensorMap = linalgOp.maps[index];
    ++index;
  }
  if (linalgOp.hasReduction())
    sharedTensorMap = linalgOp.maps.back();
  if (sharedTensorMap && sharedTensorMap->isProjectedPermutation())
    interchangeLoops(linalgOp, *sharedTensorMap);
}

void alignLoops(Operation *variant) {
  // `alignOperation` erases only its operation and earlier ones, so the walk stays valid.
  variant->walk([](Operation *op) {
    if (std::optional<LinalgOp> linalgOp = LinalgOp::match(op))
      alignOperation(*std::move(linalgOp));
  });
}

} // namespace mlir::halcfg
