#ifndef HALCFG_IR_HALINTERFACES_TD
#define HALCFG_IR_HALINTERFACES_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"

def HAL_DeviceInitializationAttrInterface
    : AttrInterface<"DeviceInitializationAttrInterface", [TypedAttrInterface]> {
  let cppNamespace = "::mlir::halcfg";
  let description = [{
    A way to find a device when a program is loaded. An attribute of any dialect that implements
    this can initialize a device global and be an alternative of `#hal.device.select`.
  }];
  let methods = [
    InterfaceMethod<[{
        Builds code that yields the `!hal.device`, or null if there is none. The `arith`, `hal`,
        `scf` and `util` dialects must be loaded. Several threads may call this at once.
      }],
      "::mlir::Value", "buildDeviceEnumeration",
      (ins "::mlir::Location":$loc, "::mlir::halcfg::MatchPatternFn":$getMatchPattern,
           "::mlir::OpBuilder &":$builder)>,
    InterfaceMethod<"Prints the requested device, for the error of a program that finds none.",
      "void", "printStatusDescription", (ins "::llvm::raw_ostream &":$os), "", [{
        ::mlir::Attribute($_attr).print(os, /*elideType=*/true);
      }]>
  ];
}

def HAL_AffinityAttrInterface : AttrInterface<"AffinityAttr"> {
  let cppNamespace = "::mlir::halcfg";
  let description = [{
    Where an operation may run. A null affinity allows any device and queue.
  }];
  let methods = [
    InterfaceMethod<"Whether `other` allows every queue that this allows.",
      "bool", "isExecutableWith", (ins "::mlir::halcfg::AffinityAttr":$other)>,
    InterfaceMethod<[{
        The queues that either allows, or null if no attribute of this kind can name them.
        Joining with null changes nothing.
      }],
      "::mlir::halcfg::AffinityAttr", "joinOR", (ins "::mlir::halcfg::AffinityAttr":$other)>,
    InterfaceMethod<[{
        The queues that both allow, or null if there are none. Joining with null changes nothing.
      }],
      "::mlir::halcfg::AffinityAttr", "joinAND", (ins "::mlir::halcfg::AffinityAttr":$other)>
  ];
  let extraClassDeclaration = [{
    /// The affinity or default affinity of the nearest operation around `op` that has one,
    /// starting with `op` itself; null if none has.
    static AffinityAttr lookup(Operation *op);
  }];
}

#endif // HALCFG_IR_HALINTERFACES_TD
