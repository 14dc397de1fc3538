#ifndef HALCFG_IR_HALATTRS_TD
#define HALCFG_IR_HALATTRS_TD

include "AffinityAttrs.td"
include "DeviceAttrs.td"
include "ExecutableAttrs.td"
include "HALEnums.td"

def HAL_CollectiveAttr : HAL_Attr<"Collective", "collective"> {
  let summary = "a collective operation";
  let description = [{
    ```mlir
    #hal.collective<all_reduce with sum : f32>
    ```
  }];
  let parameters = (ins
    "CollectiveKind":$kind,
    OptionalParameter<"std::optional<CollectiveReductionOp>">:$reduction,
    "CollectiveElementType":$element_type
  );
  let assemblyFormat = "`<` $kind (`with` $reduction^)? `:` $element_type `>`";
  let extraClassDeclaration = [{
    /// The runtime's encoding: from the lowest byte up, kind, reduction, element type and zero.
    uint32_t getEncodedValue() const;
  }];
}

def HAL_DescriptorTypeAttr : EnumAttr<HAL_Dialect, HAL_DescriptorType, "descriptor_type"> {
  let assemblyFormat = "`<` $value `>`";
}

def HAL_PipelineBindingAttr : HAL_Attr<"PipelineBinding", "pipeline.binding"> {
  let summary = "one buffer that an entry point takes";
  let parameters = (ins
    "DescriptorType":$type,
    DefaultValuedParameter<"DescriptorFlags", "DescriptorFlags::None">:$flags
  );
  let assemblyFormat = "`<` $type (`,` $flags^)? `>`";
}

def HAL_PipelineLayoutAttr : HAL_Attr<"PipelineLayout", "pipeline.layout"> {
  let summary = "the buffers and the number of constants that an entry point takes";
  let description = [{
    ```mlir
    #hal.pipeline.layout<constants = 2, bindings = [
      #hal.pipeline.binding<storage_buffer, ReadOnly>
    ], flags = Indirect>
    ```
  }];
  let parameters = (ins
    OptionalArrayRefParameter<"PipelineBindingAttr">:$bindings,
    DefaultValuedParameter<"int64_t", "0">:$constants,
    OptionalParameter<"std::optional<PipelineLayoutFlags>">:$flags
  );
  let assemblyFormat = [{
    `<` (`constants` `=` $constants^ `,` ` `)?
    `bindings` `=` `[` (`]`) : (qualified($bindings)^ `]`)?
    (`,` `flags` `=` $flags^)? `>`
  }];
  let extraClassDeclaration = [{
    /// The binding at `ordinal`, or null if there is none.
    PipelineBindingAttr getBinding(int64_t ordinal) const;
    PipelineBindingAttr getBinding(const APInt &ordinal) const {
      return getBinding(ordinal.trySExtValue().value_or(-1));
    }
  }];
}

def HAL_ABIConventionAttr : HAL_Attr<"ABIConvention", "abi.convention"> {
  let summary = "how a function is invoked";
  let parameters = (ins "ExecutionModel":$execution_model);
  let assemblyFormat = "`<` $execution_model `>`";
}

#endif // HALCFG_IR_HALATTRS_TD
