#include "tools/compile/rewrites/ThreadRaces.h"

#include "tools/compile/rewrites/LinalgOp.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <bitset>

namespace mlir::halcfg {
namespace {

constexpr size_t kAxisCount = 3;
using Axes = std::bitset<kAxisCount>;
using WorkgroupSize = SmallVector<int64_t, kAxisCount>;

/// The part of a view that one thread accesses, along one axis of the workgroup.
struct Slice {
  Value view;
  size_t dimension;
  int64_t size;
  /// The offset; null if it is a loop's induction variable.
  Value computedOffset;

  bool operator==(const Slice &) const = default;
};

/// One use of a buffer.
struct Access {
  Operation *op;
  /// The number of barriers that precede `op`.
  unsigned barrierCount;
  bool isRead = true, isWrite = false;
  /// Indexed by axis; std::nullopt if all threads along the axis access the same elements.
  std::array<std::optional<Slice>, kAxisCount> slices = {};
};

/// Keyed by the allocation or binding that is accessed.
using Accesses = llvm::MapVector<Value, SmallVector<Access>>;

} // namespace

static OpaqueAttr getTranslationInfo(Operation *kernel) {
  return dyn_cast_if_present<OpaqueAttr>(kernel->getDiscardableAttr(iree::kTranslationInfo));
}

/// Returns the text between the brackets of the workgroup size in `translation`.
static StringRef findWorkgroupSize(OpaqueAttr translation) {
  return translation ? translation.getAttrData().split(iree::kWorkgroupSize).second.split(']').first
                     : "";
}

/// Returns an empty vector if `kernel` states no workgroup size.
static WorkgroupSize getWorkgroupSize(Operation *kernel) {
  WorkgroupSize size;
  for (const StringRef item : llvm::split(findWorkgroupSize(getTranslationInfo(kernel)), ','))
    if (item.trim().getAsInteger(10, size.emplace_back()))
      return {};
  return size;
}

/// Returns the axes along which a workgroup of `kernel` has several threads.
static Result<Axes> getParallelAxes(Operation *kernel) {
  const WorkgroupSize size = getWorkgroupSize(kernel);
  if (size.empty() || size.size() > kAxisCount)
    return iree::makeFormError("a SPIR-V kernel has no workgroup size");
  Axes axes;
  for (const auto [axis, threadCount] : llvm::enumerate(size))
    axes[axis] = threadCount > 1;
  return axes;
}

/// Returns the axes of the thread IDs that `index` is computed from.
static Axes findThreadAxes(Value index) {
  if (auto argument = dyn_cast<BlockArgument>(index)) {
    Operation *loop = argument.getOwner()->getParentOp();
    return isOp(loop, "scf.for") ? findThreadAxes(loop->getOperand(0)) : Axes();
  }
  Operation *op = index.getDefiningOp();
  Axes axes;
  if (auto axis = getProperties(op).getAs<OpaqueAttr>("dimension");
      axis && isOp(op, "gpu.thread_id"))
    return axes.set(axis.getAttrData()[axis.getAttrData().find_last_of("xyz")] - 'x');
  if (getDialectName(op) == "affine")
    for (const Value operand : op->getOperands())
      axes |= findThreadAxes(operand);
  return axes;
}

static void addSlices(Operation *subview, Access &access) {
  const auto offsets = getProperties(subview).getAs<DenseI64ArrayAttr>("static_offsets");
  const auto sizes = getProperties(subview).getAs<DenseI64ArrayAttr>("static_sizes");
  unsigned operandIndex = 1;
  for (const auto [dimension, staticOffset] : llvm::enumerate(offsets.asArrayRef())) {
    if (!ShapedType::isDynamic(staticOffset))
      continue;
    const Value offset = subview->getOperand(operandIndex++);
    const Axes axes = findThreadAxes(offset);
    for (const size_t axis : llvm::seq(kAxisCount))
      if (axes[axis])
        access.slices[axis] = Slice{subview->getOperand(0), dimension, sizes[dimension],
                                    isa<BlockArgument>(offset) ? Value() : offset};
  }
}

static bool isBuffer(Type type) { return isa<MemRefType>(type); }

static bool isView(Operation *op) {
  return op && op->getNumOperands() > 0 && op->getNumResults() == 1 &&
         isBuffer(op->getOperandTypes()[0]) && isBuffer(op->getResultTypes()[0]);
}

/// Returns how many of its trailing buffer operands `op` writes.
static size_t countOutputs(Operation *op) {
  if (!isLinalgOp(op) && getDialectName(op) != iree::kLinalgExtensionDialect)
    return isOp(op, "memref.copy", "memref.store") ? 1 : 0;
  const auto segments = getProperties(op).getAs<DenseI32ArrayAttr>("operandSegmentSizes");
  return segments && segments.size() == 2 ? segments[1] : 1;
}

/// Whether `op` may read the old value of its output at `operandIndex`.
static bool readsOutput(Operation *op, unsigned operandIndex) {
  return isLinalgOp(op) && op->getNumRegions() == 1
             ? !op->getRegion(0).getArgument(operandIndex).use_empty()
             : getDialectName(op) != "memref";
}

static Accesses collectAccesses(Operation *kernel) {
  Accesses accesses;
  unsigned barrierCount = 0;
  kernel->walk([&](Operation *op) {
    barrierCount += isOp(op, "gpu.barrier") ? 1 : 0;
    if (isView(op) || isOp(op, "memref.dim", "memref.dealloc", "memref.assume_alignment"))
      return;
    size_t outputCount = countOutputs(op);
    for (OpOperand &operand : llvm::reverse(op->getOpOperands())) {
      Value buffer = operand.get();
      if (!isBuffer(buffer.getType()))
        continue;
      Access access{op, barrierCount};
      if (outputCount > 0) {
        --outputCount;
        access.isWrite = true;
        access.isRead = readsOutput(op, operand.getOperandNumber());
      }
      for (; isView(buffer.getDefiningOp()); buffer = buffer.getDefiningOp()->getOperand(0))
        if (isOp(buffer.getDefiningOp(), "memref.subview"))
          addSlices(buffer.getDefiningOp(), access);
      accesses[buffer].push_back(access);
    }
  });
  return accesses;
}

/// Whether `predicate` holds for a write of `kernel`, an access to the same buffer with no barrier
/// in between, which may be that write, and an axis that has several threads.
static Result<bool>
hasAccessPair(Operation *kernel,
              function_ref<bool(const Access &, const Access &, size_t)> predicate) {
  ASSIGN_OR_RETURN(const Axes parallelAxes, getParallelAxes(kernel));
  for (const auto &[buffer, accesses] : collectAccesses(kernel))
    for (const Access &write : accesses)
      for (const Access &other : accesses)
        for (const size_t axis : llvm::seq(kAxisCount))
          if (write.isWrite && write.barrierCount == other.barrierCount && parallelAxes[axis] &&
              predicate(write, other, axis))
            return true;
  return false;
}

Result<bool> hasRaceBetweenOperations(Operation *kernel) {
  return hasAccessPair(kernel, [](const Access &write, const Access &other, size_t axis) {
    return write.op != other.op && write.slices[axis] && write.slices[axis] != other.slices[axis];
  });
}

Result<bool> hasRepeatedUpdate(Operation *kernel) {
  return hasAccessPair(kernel, [](const Access &write, const Access &other, size_t axis) {
    Axes distributedAxes;
    for (Operation *loop = write.op; loop; loop = loop->getParentOp())
      if (isOp(loop, "scf.for"))
        distributedAxes |= findThreadAxes(loop->getOperand(0));
    // Threads that only store identical values do not race.
    return !distributedAxes[axis] && (write.op == other.op ? other.isRead : other.isWrite);
  });
}

/// Applies `resize` to the workgroup size of each kernel in `variant`.
static void resizeWorkgroups(Operation *variant, function_ref<void(WorkgroupSize &)> resize) {
  variant->walk([&](Operation *kernel) {
    WorkgroupSize size = getWorkgroupSize(kernel);
    if (size.empty())
      return;
    resize(size);
    const OpaqueAttr translation = getTranslationInfo(kernel);
    const StringRef oldSize = findWorkgroupSize(translation);
    std::string text = translation.getAttrData().str();
    text.replace(oldSize.data() - translation.getAttrData().data(), oldSize.size(),
                 llvm::formatv("{0:$[, ]}", llvm::iterator_range(size)).str());
    kernel->setDiscardableAttr(
        iree::kTranslationInfo,
        OpaqueAttr::get(translation.getDialectNamespace(), text, translation.getType()));
  });
}

void compactWorkgroups(Operation *variant) {
  resizeWorkgroups(variant, [](WorkgroupSize &size) {
    std::ranges::stable_partition(size, [](int64_t threadCount) { return threadCount > 1; });
  });
}

void serializeWorkgroups(Operation *variant) {
  resizeWorkgroups(variant, [](WorkgroupSize &size) { std::ranges::fill(size, 1); });
}

} // namespace mlir::halcfg
