#ifndef HALCFG_IR_EXECUTABLEATTRS_TD
#define HALCFG_IR_EXECUTABLEATTRS_TD

include "HALBase.td"

// A dictionary that is never null, and is not printed when it is empty.
def HAL_Configuration : DefaultValuedParameter<"DictionaryAttr", "DictionaryAttr::get($_ctxt)">;

def HAL_ExecutableTargetAttr : HAL_Attr<"ExecutableTarget", "executable.target"> {
  let summary = "how to compile an executable";
  let description = [{
    Names the backend that generates the code and the format that a device must be able to load.
    IREE takes the configuration verbatim, and adds no defaults to it.

    ```mlir
    #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "none"}>
    ```
  }];
  let parameters = (ins
    "StringAttr":$backend, "StringAttr":$format, HAL_Configuration:$configuration
  );
  let skipDefaultBuilders = 1;
  let builders = [
    AttrBuilder<(ins "StringAttr":$backend, "StringAttr":$format, "DictionaryAttr":$config), [{
      return $_get($_ctxt, backend, format, config ? config : DictionaryAttr::get($_ctxt));
    }]>,
    AttrBuilder<(ins "StringRef":$backend, "StringRef":$format), [{
      return get($_ctxt, StringAttr::get($_ctxt, backend), StringAttr::get($_ctxt, format), {});
    }]>
  ];
  let assemblyFormat = "`<` $backend `,` $format (`,` $configuration^)? `>`";
  let extraClassDeclaration = [{
    /// Returns the format, sanitized for a symbol. Different targets may share it.
    std::string getSymbolNameFragment() const;

    bool hasConfigurationAttr(StringRef name) const { return getConfiguration().contains(name); }

    /// Whether `specific` has this backend and format, and every entry of this configuration.
    bool isGenericOf(ExecutableTargetAttr specific) const;

    /// Returns the target of the nearest variant, or operation with a `hal.executable.target`
    /// attribute, around `op`, starting with `op` itself; null if there is none.
    static ExecutableTargetAttr lookup(Operation *op);
  }];
}

def HAL_ExecutableObjectAttr : HAL_Attr<"ExecutableObject", "executable.object"> {
  let summary = "an object file to link into an executable";
  let description = [{
    With `data` the object is embedded in the IR, and the file is never read.

    ```mlir
    #hal.executable.object<{path = "kernels.o"}>
    #hal.executable.object<{path = "tiny.bc", data = dense<[66, 67]> : vector<2xi8>}>
    ```
  }];
  let parameters = (ins "StringAttr":$path, OptionalParameter<"Attribute">:$data);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Appends those of `objects`, which may be null, whose path has one of `extensions` (".o").
    static void filterObjects(ArrayAttr objects, ArrayRef<StringRef> extensions,
                              SmallVectorImpl<ExecutableObjectAttr> &matches);

    /// Finds the file. A relative path is tried in the working directory, then in `searchPaths`.
    FailureOr<std::string> getAbsolutePath(ArrayRef<std::string> searchPaths = {}) const;

    /// Returns the bytes of `data`, or else of the file; std::nullopt if they cannot be read.
    std::optional<std::string> loadData(ArrayRef<std::string> searchPaths = {}) const;
  }];
}

def HAL_ExecutableObjectArrayAttr
    : TypedArrayAttrBase<HAL_ExecutableObjectAttr, "array of executable objects">;

def HAL_ExecutableObjectsAttr : HAL_Attr<"ExecutableObjects", "executable.objects"> {
  let summary = "object files, by the executable targets that they are for";
  let description = [{
    ```mlir
    #hal.executable.objects<{
      #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64"> = [
        #hal.executable.object<{path = "neon.o"}>
      ]
    }>
    ```
  }];
  let parameters = (ins "ArrayAttr":$targets, "ArrayAttr":$target_objects);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// Returns the objects of every key that is a generic form of `target`, in order; std::nullopt
    /// if there are none.
    std::optional<ArrayAttr> getApplicableObjects(ExecutableTargetAttr target) const;
  }];
}

#endif // HALCFG_IR_EXECUTABLEATTRS_TD
