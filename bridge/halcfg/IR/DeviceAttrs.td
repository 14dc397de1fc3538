#ifndef HALCFG_IR_DEVICEATTRS_TD
#define HALCFG_IR_DEVICEATTRS_TD

include "ExecutableAttrs.td"
include "HALInterfaces.td"

class HAL_DeviceInitializationAttr<string name, string keyword>
    : HAL_Attr<name, keyword, [DeclareAttrInterfaceMethods<HAL_DeviceInitializationAttrInterface>]>;

def HAL_DeviceAliasAttr : HAL_Attr<"DeviceAlias", "device.alias", [TypedAttrInterface]> {
  let summary = "a device named by its profile";
  let description = [{
    A placeholder for a target until `iree-hal-resolve-device-aliases` looks the name up.

    ```mlir
    #hal.device.alias<"vulkan"> : !hal.device
    // The second such device, with one key of its configuration replaced.
    #hal.device.alias<"rtx4090"[1], {queue_count = 2}> : !hal.device
    ```
  }];
  let parameters = (ins
    "StringAttr":$deviceID,
    OptionalParameter<"std::optional<int64_t>">:$ordinal,
    OptionalParameter<"DictionaryAttr">:$configuration
  );
  let builders = [
    AttrBuilder<(ins "StringRef":$deviceID), [{
      return $_get($_ctxt, StringAttr::get($_ctxt, deviceID), std::nullopt, DictionaryAttr());
    }]>
  ];
  let assemblyFormat = "`<` $deviceID `` (`[` $ordinal^ `]`)? (`,` $configuration^)? `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    Type getType() const { return DeviceType::get(getContext()); }

    /// Returns `device`, which this alias's name resolves to, with the alias's configuration and
    /// then its ordinal written over the configuration of each target in it.
    Attribute applyTo(Attribute device) const;
  }];
}

def HAL_DeviceTargetAttr : HAL_DeviceInitializationAttr<"DeviceTarget", "device.target"> {
  let summary = "a kind of runtime device, and the executables to compile for it";
  let description = [{
    Finds the first device that has this id and loads one of the formats. An `ordinal` in the
    configuration skips that many matches.

    ```mlir
    #hal.device.target<"local", {ordinal = 1 : index}, [
      #hal.executable.target<"vmvx", "vmvx-bytecode-fb">
    ]> : !hal.device
    ```
  }];
  let parameters = (ins
    "StringAttr":$deviceID,
    HAL_Configuration:$configuration,
    ArrayRefParameter<"ExecutableTargetAttr">:$executable_targets
  );
  let skipDefaultBuilders = 1;
  let builders = [
    AttrBuilder<(ins "StringAttr":$deviceID, "DictionaryAttr":$config,
                     "ArrayRef<ExecutableTargetAttr>":$executables), [{
      return $_get($_ctxt, deviceID, config ? config : DictionaryAttr::get($_ctxt), executables);
    }]>,
    AttrBuilder<(ins "StringRef":$deviceID), [{
      return $_get($_ctxt, StringAttr::get($_ctxt, deviceID), DictionaryAttr::get($_ctxt),
                   ArrayRef<ExecutableTargetAttr>());
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    Type getType() const { return DeviceType::get(getContext()); }

    /// Returns the id and any ordinal, sanitized for a symbol. Different targets may share it.
    std::string getSymbolNameFragment() const;

    bool hasConfigurationAttr(StringRef name) const { return getConfiguration().contains(name); }
    Attribute getConfigurationAttr(StringRef name) const { return getConfiguration().get(name); }

    /// Returns the `ordinal` of the configuration.
    std::optional<int64_t> getOrdinal() const;

    /// Adds the executable targets to a set.
    void getExecutableTargets(SetVector<ExecutableTargetAttr> &targets) const;

    /// Builds an `i1`: whether the id of `device` matches the glob `pattern` and the device loads
    /// the format of one of `executables`.
    static Value buildDeviceIDAndExecutableFormatsMatch(Location loc, Value device,
        StringRef pattern, ArrayRef<ExecutableTargetAttr> executables, OpBuilder &builder);

    /// Builds an `i1`: whether `device` loads the format of one of `executables`. It is true if
    /// there are none.
    static Value buildExecutableFormatMatch(Location loc, Value device,
        ArrayRef<ExecutableTargetAttr> executables, OpBuilder &builder);
  }];
}

def HAL_DeviceOrdinalAttr : HAL_DeviceInitializationAttr<"DeviceOrdinal", "device.ordinal"> {
  let summary = "the device at a zero-based index among all that the runtime has";
  let parameters = (ins AttributeSelfTypeParameter<"">:$type, "int64_t":$ordinal);
  let assemblyFormat = "`<` $ordinal `>`";
  let genVerifyDecl = 1;
}

def HAL_DeviceFallbackAttr : HAL_DeviceInitializationAttr<"DeviceFallback", "device.fallback"> {
  let summary = "the device in an earlier global";
  let parameters = (ins AttributeSelfTypeParameter<"">:$type, "FlatSymbolRefAttr":$name);
  let assemblyFormat = "`<` $name `>`";
}

def HAL_DeviceSelectAttr : HAL_DeviceInitializationAttr<"DeviceSelect", "device.select"> {
  let summary = "the first of several devices that is found";
  let description = [{
    ```mlir
    #hal.device.select<[
      #hal.device.alias<"vulkan"> : !hal.device,
      #hal.device.fallback<@host> : !hal.device
    ]> : !hal.device
    ```
  }];
  let parameters = (ins AttributeSelfTypeParameter<"">:$type, "ArrayAttr":$devices);
  let builders = [
    AttrBuilder<(ins "ArrayRef<Attribute>":$devices), [{
      return $_get($_ctxt, DeviceType::get($_ctxt), ArrayAttr::get($_ctxt, devices));
    }]>
  ];
  let assemblyFormat = "`<` $devices `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The maximum count of alternatives, nested ones included. Each becomes a nested region,
    /// and MLIR recurses on regions.
    static constexpr size_t kMaxAlternatives = 256;

    /// Returns a select of `devices`, or the device itself if there is only one. Returns null
    /// after emitting an error at `loc` if the select is invalid.
    static Attribute getOrUnwrap(Location loc, ArrayRef<Attribute> devices);
  }];
}

#endif // HALCFG_IR_DEVICEATTRS_TD
