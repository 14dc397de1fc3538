#ifndef HALCFG_TRANSFORMS_DEVICEORIGINS_H
#define HALCFG_TRANSFORMS_DEVICEORIGINS_H

#include "halcfg/IR/UtilOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <vector>

namespace mlir::halcfg {

/// Finds the global that each `!hal.device` value of a module was loaded from.
///
/// Values flow through selects, barriers, branches, regions, calls and stores. The analysis makes
/// those flows the edges of a graph and propagates origins along them. The origin of a node changes
/// at most twice, so the time is linear in the module, and nothing recurses along a flow.
class DeviceOrigins {
public:
  /// `symbols` is the table of `module`. Nested symbol tables are not analyzed.
  DeviceOrigins(ModuleOp module, const SymbolTable &symbols);

  /// Returns the global that always holds `device`; null if the value may come from anywhere else,
  /// or the global may change.
  util::GlobalOp getGlobal(Value device) const;

private:
  /// A storage location for a device: a value, a global, or one result of a function.
  struct NodeKey : std::pair<const void *, unsigned> {
    NodeKey(Value value) : pair(value.getAsOpaquePointer(), 0) {}
    explicit NodeKey(Operation *symbol, unsigned result = 0) : pair(symbol, result + 1) {}
  };

  /// The origin only moves up the lattice: unset, then one global, then unknown.
  struct Node {
    util::GlobalOp global;
    bool isUnknown = false;
    SmallVector<unsigned, 2> successors;
  };

  unsigned getOrCreateNode(NodeKey key);
  void addFlow(NodeKey from, NodeKey to);
  /// Adds `global` to the origins of a node. Null means an unknown origin.
  void addOrigin(unsigned node, util::GlobalOp global);
  void setUnknown(NodeKey key) { addOrigin(getOrCreateNode(key), nullptr); }
  /// Adds a flow to each device in `to` from the value at the same index of `from`.
  void addFlows(ValueRange from, ValueRange to);
  /// Marks the origin of each device in `values` as unknown.
  void setAllUnknown(ValueRange values);

  void visit(Operation *op);
  void visitFunction(FunctionOpInterface function);
  void visitCall(CallOpInterface call);
  void visitRegionBranch(RegionBranchOpInterface op);
  void visitSuccessors(Operation *terminator);
  void visitOther(Operation *op);

  const SymbolTable &symbols;
  bool hasIndirectCall = false;
  DenseMap<NodeKey::pair, unsigned> nodeIndices;
  std::vector<Node> nodes;
  /// The nodes whose origin has not been propagated to their successors yet.
  std::vector<unsigned> worklist;
};

} // namespace mlir::halcfg

#endif // HALCFG_TRANSFORMS_DEVICEORIGINS_H
