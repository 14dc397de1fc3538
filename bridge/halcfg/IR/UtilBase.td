#ifndef HALCFG_IR_UTILBASE_TD
#define HALCFG_IR_UTILBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"

def Util_Dialect : Dialect {
  let name = "util";
  let cppNamespace = "::mlir::halcfg::util";
  let summary = "the part of IREE's `util` dialect that holds and initializes devices";
  let description = [{
    If the context allows unregistered dialects when this one is loaded, the rest of IREE's
    dialect passes through: operations in generic form, attributes and types as text.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect"];
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    Attribute parseAttribute(DialectAsmParser &parser, Type type) const override;
    void printAttribute(Attribute attr, DialectAsmPrinter &printer) const override;
    Type parseType(DialectAsmParser &parser) const override;
    void printType(Type type, DialectAsmPrinter &printer) const override;
  }];
}

def Util_InliningPolicyAttrInterface : AttrInterface<"InliningPolicyAttrInterface"> {
  let cppNamespace = "::mlir::halcfg::util";
  let description = [{
    An attribute that can keep the function it is attached to from being inlined.
  }];
  let methods = [
    InterfaceMethod<"Whether `callable`, which carries this attribute, may replace `call`.",
      "bool", "isLegalToInline", (ins "::mlir::Operation *":$call, "::mlir::Operation *":$callable)>
  ];
}

class Util_FixedInliningPolicy<string name, string keyword, string isLegal>
    : AttrDef<Util_Dialect, name, [Util_InliningPolicyAttrInterface]> {
  let mnemonic = "inline." # keyword;
  let summary = keyword # " allows inlining";
  let extraClassDeclaration =
    "bool isLegalToInline(Operation *, Operation *) const { return " # isLegal # "; }";
}

def Util_InlineAlwaysAttr : Util_FixedInliningPolicy<"InlineAlways", "always", "true">;
def Util_InlineNeverAttr : Util_FixedInliningPolicy<"InlineNever", "never", "false">;

def Util_NullAttr : AttrDef<Util_Dialect, "Null", [TypedAttrInterface]> {
  let mnemonic = "null";
  let summary = "the null value of a reference type";
  let parameters = (ins AttributeSelfTypeParameter<"">:$type);
  let assemblyFormat = "";
}

def Util_PtrType : TypeDef<Util_Dialect, "Ptr"> {
  let mnemonic = "ptr";
  let summary = "the address of a global";
  let parameters = (ins "Type":$target_type);
  let assemblyFormat = "`<` $target_type `>`";
}

#endif // HALCFG_IR_UTILBASE_TD
