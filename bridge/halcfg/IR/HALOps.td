#ifndef HALCFG_IR_HALOPS_TD
#define HALCFG_IR_HALOPS_TD

include "ExecutableAttrs.td"
include "HALBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class HAL_Op<string mnemonic, list<Trait> traits = []> : Op<HAL_Dialect, mnemonic, traits>;

// The devices and their query results are constant while a program is loaded, so queries are pure.
class HAL_QueryOp<string mnemonic>
    : HAL_Op<mnemonic, [Pure, DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]>;

def HAL_DevicesCountOp : HAL_QueryOp<"devices.count"> {
  let summary = "the number of devices that the runtime has";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def HAL_DevicesGetOp : HAL_QueryOp<"devices.get"> {
  let summary = "the device at an index, or null if there is none";
  let arguments = (ins Index:$index);
  let results = (outs HAL_Device:$result);
  let assemblyFormat = "$index attr-dict `:` type($result)";
}

def HAL_DeviceQueryOp : HAL_QueryOp<"device.query"> {
  let summary = "queries a device for the value of a key";
  let description = [{
    If the device does not know the key, `ok` is false and `value` is the default.

    ```mlir
    %ok, %value = hal.device.query<%device : !hal.device> key("hal.cpu" :: "avx2") : i1, i1 = false
    ```
  }];
  let arguments = (ins
    HAL_Device:$device,
    StrAttr:$category,
    StrAttr:$key,
    OptionalAttr<TypedAttrInterface>:$default_value
  );
  let results = (outs I1:$ok, AnyType:$value);
  let assemblyFormat = [{
    `<` $device `:` type($device) `>` `key` `(` $category `:` `` `:` $key `)`
    `:` type($ok) `,` type($value) (`=` $default_value^)? attr-dict-with-keyword
  }];
  let hasVerifier = 1;
}

def HAL_ExecutableOp : HAL_Op<"executable", [
    IsolatedFromAbove, Symbol, SymbolTable, SingleBlockImplicitTerminator<"ExecutableEndOp">]> {
  let summary = "device code, in a variant for each executable target";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_visibility, SymbolNameAttr:$sym_name);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "custom<Visibility>($sym_visibility) $sym_name attr-dict-with-keyword $body";
}

def HAL_ExecutableEndOp : HAL_Op<"executable_end", [HasParent<"ExecutableOp">, Terminator]> {
  let summary = "the implicit terminator of an executable";
  let assemblyFormat = "attr-dict";
}

def HAL_ExecutableVariantOp : HAL_Op<"executable.variant", [
    HasParent<"ExecutableOp">, IsolatedFromAbove, Symbol, SymbolTable,
    SingleBlockImplicitTerminator<"ExecutableVariantEndOp">]> {
  let summary = "an executable's code for one target";
  let arguments = (ins
    OptionalAttr<StrAttr>:$sym_visibility,
    SymbolNameAttr:$sym_name,
    HAL_ExecutableTargetAttr:$target,
    OptionalAttr<HAL_ExecutableObjectArrayAttr>:$objects,
    OptionalAttr<DictionaryAttr>:$sources
  );
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    custom<Visibility>($sym_visibility) $sym_name `target` `(` $target `)`
    (`objects` `(` $objects^ `)`)? (`sources` `(` $sources^ `)`)? attr-dict-with-keyword $body
  }];
}

def HAL_ExecutableVariantEndOp
    : HAL_Op<"executable.variant_end", [HasParent<"ExecutableVariantOp">, Terminator]> {
  let summary = "the implicit terminator of a variant";
  let assemblyFormat = "attr-dict";
}

#endif // HALCFG_IR_HALOPS_TD
