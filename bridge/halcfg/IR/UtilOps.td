#ifndef HALCFG_IR_UTILOPS_TD
#define HALCFG_IR_UTILOPS_TD

include "UtilBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Util_Op<string mnemonic, list<Trait> traits = []> : Op<Util_Dialect, mnemonic, traits>;

defvar Util_SymbolUser = DeclareOpInterfaceMethods<SymbolUserOpInterface>;
defvar Util_NamedResults = DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>;

// For each result, the index of the operand whose storage it reuses, or -1.
def Util_TiesAttr : TypedArrayAttrBase<IndexAttr, "array of operand indices">;

//===----------------------------------------------------------------------===//
// Globals
//===----------------------------------------------------------------------===//

def Util_GlobalOp : Util_Op<"global", [Symbol]> {
  let summary = "a module-level variable";
  let description = [{
    A global that is not `mutable` gets its value once, from its initial value or an initializer.

    ```mlir
    util.global private @gpu = #hal.device.alias<"vulkan"> : !hal.device
    util.global private mutable @steps : index
    ```
  }];
  let arguments = (ins
    OptionalAttr<StrAttr>:$sym_visibility,
    SymbolNameAttr:$sym_name,
    TypeAttr:$type,
    UnitAttr:$is_mutable,
    OptionalAttr<TypedAttrInterface>:$initial_value,
    OptionalAttr<Util_InliningPolicyAttrInterface>:$inlining_policy
  );
  let builders = [
    // A private, immutable global.
    OpBuilder<(ins "StringAttr":$name, "Type":$type, CArg<"TypedAttr", "{}">:$initialValue), [{
      build($_builder, $_state, $_builder.getStringAttr("private"), name, TypeAttr::get(type),
            /*is_mutable=*/nullptr, initialValue, /*inlining_policy=*/nullptr);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Util_GlobalLoadOp : Util_Op<"global.load", [
    Util_SymbolUser, Util_NamedResults, DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "reads a global";
  let description = [{
    An `immutable` load promises that the global has its final value, and so has no effects.
  }];
  let arguments = (ins FlatSymbolRefAttr:$global, UnitAttr:$is_immutable);
  let results = (outs AnyType:$result);
  let assemblyFormat = "(`immutable` $is_immutable^)? $global attr-dict `:` type($result)";
}

def Util_GlobalStoreOp : Util_Op<"global.store", [Util_SymbolUser]> {
  let summary = "writes a global";
  let arguments = (ins AnyType:$value, FlatSymbolRefAttr:$global);
  let assemblyFormat = "$value `,` $global attr-dict `:` type($value)";
  let hasCanonicalizeMethod = 1;
}

def Util_GlobalAddressOp : Util_Op<"global.address", [Pure, Util_SymbolUser, Util_NamedResults]> {
  let summary = "takes the address of a global";
  let arguments = (ins FlatSymbolRefAttr:$global, UnitAttr:$is_immutable);
  let results = (outs AnyType:$result);
  let assemblyFormat = "(`immutable` $is_immutable^)? $global attr-dict `:` type($result)";
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

class Util_FunctionOp<string mnemonic>
    : Util_Op<mnemonic, [IsolatedFromAbove, FunctionOpInterface]> {
  code functionMethods = [{
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
    Region *getCallableRegion() { return getBody().empty() ? nullptr : &getBody(); }
  }];
}

def Util_EmptySignature : ConfinedType<FunctionType, [
  CPred<"::llvm::cast<::mlir::FunctionType>($_self).getInputs().empty()">,
  CPred<"::llvm::cast<::mlir::FunctionType>($_self).getResults().empty()">
], "() -> ()">;

def Util_InitializerOp : Util_FunctionOp<"initializer"> {
  let summary = "code that runs when the module is loaded";
  let description = [{
    Initializers and the initial values of globals take effect in the order of the module.
  }];
  let arguments = (ins
    TypeAttrOf<Util_EmptySignature>:$function_type,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs
  );
  let regions = (region MinSizedRegion<1>:$body);
  let builders = [
    OpBuilder<(ins), [{
      build($_builder, $_state, $_builder.getFunctionType({}, {}), nullptr, nullptr);
    }]>
  ];
  let assemblyFormat = "`` custom<EmptySignature>($function_type) attr-dict-with-keyword $body";
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = functionMethods # [{
    /// Every function is a symbol, but an initializer has no name.
    bool isOptionalSymbol() { return true; }
  }];
}

def Util_FuncOp : Util_FunctionOp<"func"> {
  let summary = "a function, external if it has no body";
  let description = [{
    A result written as an argument is tied to it: it reuses that argument's storage.

    ```mlir
    util.func private @update(%state: tensor<4xf32>) -> (%state, i32)
    ```
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<Util_TiesAttr>:$tied_operands,
    OptionalAttr<StrAttr>:$sym_visibility,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs,
    OptionalAttr<Util_InliningPolicyAttrInterface>:$inlining_policy
  );
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = functionMethods # [{
    bool isDeclaration() { return isExternal(); }
  }];
}

def Util_CallOp : Util_Op<"call", [CallOpInterface, Util_SymbolUser]> {
  let summary = "calls a `util.func`";
  let arguments = (ins
    FlatSymbolRefAttr:$callee,
    Variadic<AnyType>:$operands,
    OptionalAttr<Util_TiesAttr>:$tied_operands,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs
  );
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = [{
    $callee `(` $operands `)` attr-dict `:`
    custom<CallSignature>(ref($operands), type($operands), type($results), $tied_operands)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    CallInterfaceCallable getCallableForCallee() { return getCalleeAttr(); }
    void setCalleeFromCallable(CallInterfaceCallable callee) {
      setCalleeAttr(cast<FlatSymbolRefAttr>(cast<SymbolRefAttr>(callee)));
    }
    operand_range getArgOperands() { return getOperands(); }
    MutableOperandRange getArgOperandsMutable() { return getOperandsMutable(); }
  }];
}

def Util_ReturnOp : Util_Op<"return", [
    Pure, ReturnLike, Terminator, ParentOneOf<["FuncOp", "InitializerOp"]>]> {
  let summary = "leaves a function or an initializer";
  let arguments = (ins Variadic<AnyType>:$operands);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ValueRange()); }]>];
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

def Util_NullOp : Util_Op<"null", [Pure, ConstantLike]> {
  let summary = "the null value of a reference type";
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasFolder = 1;
}

def Util_CmpEQOp : Util_Op<"cmp.eq", [Pure, Commutative, SameTypeOperands]> {
  let summary = "whether two references are the same";
  let arguments = (ins AnyType:$lhs, AnyType:$rhs);
  let results = (outs I1:$result);
  let builders = [
    OpBuilder<(ins "Value":$lhs, "Value":$rhs), [{
      build($_builder, $_state, $_builder.getI1Type(), lhs, rhs);
    }]>
  ];
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
  let hasFolder = 1;
}

def Util_OptimizationBarrierOp : Util_Op<"optimization_barrier", [
    RangedTypesMatchWith<"results have the operands' types", "operands", "results", "$_self">]> {
  let summary = "returns its operands, and hides them from folding";
  let arguments = (ins Variadic<AnyType>:$operands);
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
}

def Util_StatusCheckOkOp : Util_Op<"status.check_ok"> {
  let summary = "ends the program with `status` and `message`, unless the status is zero";
  let arguments = (ins I32:$status, OptionalAttr<StrAttr>:$message);
  let assemblyFormat = "$status (`,` $message^)? attr-dict";
}

#endif // HALCFG_IR_UTILOPS_TD
