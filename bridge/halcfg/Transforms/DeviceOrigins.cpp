#include "halcfg/Transforms/DeviceOrigins.h"

#include "halcfg/IR/HALOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::halcfg;

static bool isDevice(Value value) { return isa<DeviceType>(value.getType()); }

DeviceOrigins::DeviceOrigins(ModuleOp module, const SymbolTable &symbols) : symbols(symbols) {
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getNumRegions() != 0 && op->hasTrait<OpTrait::SymbolTable>()) {
      setAllUnknown(op->getResults());
      return WalkResult::skip();
    }
    visit(op);
    return WalkResult::advance();
  });
  if (hasIndirectCall)
    for (auto function : module.getOps<FunctionOpInterface>())
      setAllUnknown(function.getArguments());

  while (!worklist.empty()) {
    const Node &node = nodes[worklist.back()];
    worklist.pop_back();
    for (unsigned successor : node.successors)
      addOrigin(successor, node.global);
  }
}

util::GlobalOp DeviceOrigins::getGlobal(Value device) const {
  auto entry = nodeIndices.find(NodeKey(device));
  return entry == nodeIndices.end() ? nullptr : nodes[entry->second].global;
}

//===----------------------------------------------------------------------===//
// The graph
//===----------------------------------------------------------------------===//

unsigned DeviceOrigins::getOrCreateNode(NodeKey key) {
  auto [entry, isNew] = nodeIndices.try_emplace(key, nodes.size());
  if (isNew)
    nodes.emplace_back();
  return entry->second;
}

void DeviceOrigins::addFlow(NodeKey from, NodeKey to) {
  unsigned source = getOrCreateNode(from), target = getOrCreateNode(to);
  nodes[source].successors.push_back(target);
}

void DeviceOrigins::addOrigin(unsigned index, util::GlobalOp global) {
  Node &node = nodes[index];
  if (node.isUnknown || (global && global == node.global))
    return;
  node.isUnknown = !global || node.global; // Two different globals make the origin unknown.
  node.global = node.isUnknown ? nullptr : global;
  worklist.push_back(index);
}

void DeviceOrigins::addFlows(ValueRange from, ValueRange to) {
  for (auto [source, target] : llvm::zip(from, to))
    if (isDevice(target))
      addFlow(source, target);
}

void DeviceOrigins::setAllUnknown(ValueRange values) {
  for (Value value : llvm::make_filter_range(values, isDevice))
    setUnknown(value);
}

//===----------------------------------------------------------------------===//
// Flows
//===----------------------------------------------------------------------===//

/// Adds the incoming flows of each device that `op` defines, or marks its origin as unknown.
void DeviceOrigins::visit(Operation *op) {
  if (isa<DeviceQueryOp>(op)) {
    setAllUnknown(op->getResults());
  } else if (auto global = dyn_cast<util::GlobalOp>(op)) {
    if (isa<DeviceType>(global.getType()))
      addOrigin(getOrCreateNode(NodeKey(op)), global.getIsMutable() ? nullptr : global);
  } else if (auto load = dyn_cast<util::GlobalLoadOp>(op)) {
    if (isDevice(load))
      addFlow(NodeKey(symbols.lookup(load.getGlobalAttr().getAttr())), load.getResult());
  } else if (auto store = dyn_cast<util::GlobalStoreOp>(op)) {
    if (isDevice(store.getValue()))
      addFlow(store.getValue(), NodeKey(symbols.lookup(store.getGlobalAttr().getAttr())));
  } else if (auto select = dyn_cast<arith::SelectOp>(op)) {
    addFlows(select.getTrueValue(), op->getResults());
    addFlows(select.getFalseValue(), op->getResults());
  } else if (isa<util::OptimizationBarrierOp>(op)) {
    addFlows(op->getOperands(), op->getResults());
  } else if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    visitFunction(function);
  } else if (auto call = dyn_cast<CallOpInterface>(op)) {
    visitCall(call);
  } else if (auto regionBranch = dyn_cast<RegionBranchOpInterface>(op)) {
    visitRegionBranch(regionBranch);
  } else {
    visitOther(op);
  }
  visitSuccessors(op);
}

void DeviceOrigins::visitFunction(FunctionOpInterface function) {
  bool hasExternalCallers = !function.isPrivate() || function->getParentOp() != symbols.getOp();
  for (Block &block : function.getFunctionBody()) {
    // Only the entry block has external callers, but IREE treats all blocks as unknown.
    if (hasExternalCallers)
      setAllUnknown(block.getArguments());

    if (block.getNumSuccessors() != 0)
      continue;
    bool isReturn = !block.empty() && block.back().hasTrait<OpTrait::ReturnLike>();
    ValueRange returned = isReturn ? block.back().getOperands() : ValueRange();
    for (auto [i, type] : llvm::enumerate(function.getResultTypes())) {
      if (!isa<DeviceType>(type))
        continue;
      if (i < returned.size())
        addFlow(returned[i], NodeKey(function, i));
      else
        setUnknown(NodeKey(function, i));
    }
  }
}

void DeviceOrigins::visitCall(CallOpInterface call) {
  auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  hasIndirectCall |= !name;
  auto callee = name ? symbols.lookup<FunctionOpInterface>(name.getRootReference()) : nullptr;
  if (!callee || callee.isExternal())
    return visitOther(call);

  addFlows(call.getArgOperands(), callee.getArguments());
  for (OpResult result : llvm::make_filter_range(call->getResults(), isDevice))
    addFlow(NodeKey(callee, result.getResultNumber()), result);
}

void DeviceOrigins::visitRegionBranch(RegionBranchOpInterface op) {
  SmallVector<Value> devices;
  llvm::copy_if(op->getResults(), std::back_inserter(devices), isDevice);
  for (Region &region : op->getRegions())
    llvm::copy_if(region.getArguments(), std::back_inserter(devices), isDevice);
  if (devices.empty())
    return;

  RegionBranchInverseSuccessorMapping sources;
  op.getSuccessorInputOperandMapping(sources);
  for (Value device : devices) {
    if (sources[device].empty())
      setUnknown(device);
    for (OpOperand *source : sources[device])
      addFlow(source->get(), device);
  }
}

void DeviceOrigins::visitSuccessors(Operation *terminator) {
  for (unsigned i = 0; i < terminator->getNumSuccessors(); ++i) {
    auto branch = dyn_cast<BranchOpInterface>(terminator);
    ValueRange arguments = terminator->getSuccessor(i)->getArguments();
    if (!branch) {
      setAllUnknown(arguments);
      continue;
    }
    SuccessorOperands operands = branch.getSuccessorOperands(i);
    setAllUnknown(arguments.take_front(operands.getProducedOperandCount()));
    addFlows(operands.getForwardedOperands(),
             arguments.drop_front(operands.getProducedOperandCount()));
  }
}

void DeviceOrigins::visitOther(Operation *op) {
  setAllUnknown(op->getResults());
  for (Region &region : op->getRegions())
    setAllUnknown(region.getArguments());

  // An operation that names a symbol may store to that global, or call that function, with any
  // device. A dialect attribute, such as an affinity, does neither, so it is skipped.
  if (op->isRegistered() && !isa<SymbolUserOpInterface>(op))
    return;
  AttrTypeWalker walker;
  walker.addWalk([&](Attribute attr) {
    if (auto name = dyn_cast<FlatSymbolRefAttr>(attr)) {
      Operation *symbol = symbols.lookup(name.getAttr());
      if (auto function = dyn_cast_if_present<FunctionOpInterface>(symbol))
        setAllUnknown(function.getArguments());
      else if (symbol)
        setUnknown(NodeKey(symbol));
    }
    return isa<ArrayAttr, DictionaryAttr>(attr) ? WalkResult::advance() : WalkResult::skip();
  });
  walker.walk<WalkOrder::PreOrder>(op->getRawDictionaryAttrs());
  if (Attribute properties = op->getPropertiesAsAttribute())
    walker.walk<WalkOrder::PreOrder>(properties);
}
