#include "halcfg/IR/HALAttrs.h"

using namespace mlir;
using namespace mlir::halcfg;

AffinityAttr AffinityAttr::lookup(Operation *op) {
  for (; op; op = op->getParentOp())
    for (StringRef name : {HALDialect::kAffinityAttrName, HALDialect::kDefaultAffinityAttrName})
      if (auto affinity = op->getAttrOfType<AffinityAttr>(name))
        return affinity;
  return {};
}

//===----------------------------------------------------------------------===//
// Affinities and promises: some queues of one device
//===----------------------------------------------------------------------===//

/// Returns the mask of the queues that `other` allows on the device of `self`.
template <typename AttrT> static int64_t getAllowedQueues(AttrT self, AffinityAttr other) {
  if (!other)
    return kAnyQueue;
  int64_t mask = 0;
  if (auto optimal = dyn_cast<DeviceOptimalAttr>(other))
    for (AffinityAttr candidate : optimal.getAffinities())
      mask |= getAllowedQueues(self, candidate);
  else if (auto peer = dyn_cast<AttrT>(other); peer && peer.getDevice() == self.getDevice())
    mask = peer.getQueueMask();
  return mask;
}

template <typename AttrT> static bool isSubset(AttrT self, AffinityAttr other) {
  int64_t allowed = getAllowedQueues(self, other);
  return self == other || (allowed != 0 && (self.getQueueMask() & ~allowed) == 0);
}

template <typename AttrT> static AffinityAttr getUnion(AttrT self, AffinityAttr other) {
  if (!other)
    return self;
  auto peer = dyn_cast<AttrT>(other);
  if (!peer || peer.getDevice() != self.getDevice())
    return {};
  return AttrT::get(self.getContext(), self.getDevice(), self.getQueueMask() | peer.getQueueMask());
}

template <typename AttrT> static AffinityAttr getIntersection(AttrT self, AffinityAttr other) {
  int64_t mask = self.getQueueMask() & getAllowedQueues(self, other);
  return mask ? AttrT::get(self.getContext(), self.getDevice(), mask) : AffinityAttr();
}

bool DeviceAffinityAttr::isExecutableWith(AffinityAttr other) const {
  return isSubset(*this, other);
}
AffinityAttr DeviceAffinityAttr::joinOR(AffinityAttr other) const { return getUnion(*this, other); }
AffinityAttr DeviceAffinityAttr::joinAND(AffinityAttr other) const {
  return getIntersection(*this, other);
}

bool DevicePromiseAttr::isExecutableWith(AffinityAttr other) const {
  return isSubset(*this, other);
}
AffinityAttr DevicePromiseAttr::joinOR(AffinityAttr other) const { return getUnion(*this, other); }
AffinityAttr DevicePromiseAttr::joinAND(AffinityAttr other) const {
  return getIntersection(*this, other);
}

//===----------------------------------------------------------------------===//
// Optimal: the union of its candidates
//===----------------------------------------------------------------------===//

LogicalResult DeviceOptimalAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                        ArrayRef<AffinityAttr> affinities) {
  if (affinities.empty() || llvm::any_of(affinities, llvm::IsaPred<DeviceOptimalAttr>))
    return emitError() << "must choose between one or more affinities or promises";
  return success();
}

bool DeviceOptimalAttr::isExecutableWith(AffinityAttr other) const {
  return llvm::all_of(getAffinities(),
                      [&](AffinityAttr candidate) { return candidate.isExecutableWith(other); });
}

AffinityAttr DeviceOptimalAttr::joinOR(AffinityAttr other) const {
  SetVector<AffinityAttr> candidates(llvm::from_range, getAffinities());
  if (auto optimal = dyn_cast_if_present<DeviceOptimalAttr>(other))
    candidates.insert_range(optimal.getAffinities());
  else if (other)
    candidates.insert(other);
  return get(getContext(), candidates.getArrayRef());
}

AffinityAttr DeviceOptimalAttr::joinAND(AffinityAttr other) const {
  SetVector<AffinityAttr> candidates;
  for (AffinityAttr candidate : getAffinities())
    if (AffinityAttr common = candidate.joinAND(other))
      candidates.insert(common);
  return candidates.empty() ? AffinityAttr() : get(getContext(), candidates.getArrayRef());
}
