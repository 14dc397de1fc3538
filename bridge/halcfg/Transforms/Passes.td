#ifndef HALCFG_TRANSFORMS_PASSES_TD
#define HALCFG_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

// The names of the passes and their options are IREE's. A device global is a `util.global` of type
// `!hal.device` at the top level of the module.
class HAL_Pass<string flag> : Pass<"iree-hal-" # flag, "::mlir::ModuleOp"> {
  let dependentDialects = ["::mlir::halcfg::HALDialect"];
}

// Such a pass cannot be created without a registry, so Passes.h declares its constructor.
class HAL_RegistryPass<string flag> : HAL_Pass<flag> {
  let constructor = "create" # NAME # "(registry)";
}

def AssignLegacyTargetDevicesPass : HAL_RegistryPass<"assign-legacy-target-devices"> {
  let summary = "Gives the module one device that selects between the given backends";
  let description = [{
    Sets `hal.device.targets`, unless the module has devices already.
  }];
  let options = [
    ListOption<"targetBackends", "targetBackends", "std::string", "Backends, by preference.">
  ];
}

def AssignTargetDevicesPass : HAL_RegistryPass<"assign-target-devices"> {
  let summary = "Gives the module a device for each of the given specs";
  let description = [{
    Sets `hal.device.targets`, unless the module has devices already: to a dictionary if the specs
    are named, and to an array if they are not. The name of a machine, alone, gives its
    devices, its default and its links.
  }];
  let options = [
    ListOption<"targetDevices", "targetDevices", "std::string",
               "Devices, each as [name=]alias[[ordinal]][,fallback...].">,
    Option<"keepDefault", "keepDefault", "bool", "false",
           "Leave the choice of the default device to a later pass, even for a machine.">
  ];
}

def MaterializeTargetDevicesPass : HAL_Pass<"materialize-target-devices"> {
  let summary = "Turns `hal.device.targets` into device globals and picks the default";
  let description = [{
    The default is `hal.device.default`, else the option, else the first global created. It becomes
    the default affinity of the module, and the affinity of the tensors that public functions take
    and return.
  }];
  let options = [
    Option<"defaultDevice", "defaultDevice", "std::string", "",
           "The name or index of the default device.">
  ];
}

def ResolveDevicePromisesPass : HAL_Pass<"resolve-device-promises"> {
  let summary = "Turns each `#hal.device.promise` into an affinity to the global of that name";
}

def ResolveDeviceAliasesPass : HAL_RegistryPass<"resolve-device-aliases"> {
  let summary = "Expands each `#hal.device.alias` in a device global from its profile";
}

def VerifyDevicesPass : HAL_RegistryPass<"verify-devices"> {
  let summary = "Checks the device globals against the known devices and backends";
}

def InitializeDevicesPass : HAL_RegistryPass<"initialize-devices"> {
  let summary = "Replaces the value of each device global with code that finds the device";
  let dependentDialects = ["::mlir::halcfg::HALDialect", "::mlir::scf::SCFDialect"];
}

def MemoizeDeviceQueriesPass : HAL_Pass<"memoize-device-queries"> {
  let summary = "Evaluates each `hal.device.query` of a device global once, at load time";
  let description = [{
    Run this before `iree-hal-initialize-devices`: a global that code stores a device to is no
    longer known to keep one value.
  }];
}

#endif // HALCFG_TRANSFORMS_PASSES_TD
