#ifndef HALCFG_IR_AFFINITYATTRS_TD
#define HALCFG_IR_AFFINITYATTRS_TD

include "HALBase.td"
include "HALInterfaces.td"
include "UtilBase.td"

// A function with an affinity is inlined only where the affinity is the same.
class HAL_AffinityAttr<string name, string keyword> : HAL_Attr<name, keyword, [
    DeclareAttrInterfaceMethods<HAL_AffinityAttrInterface>, Util_InliningPolicyAttrInterface]> {
  let extraClassDeclaration = [{
    bool isLegalToInline(Operation *call, Operation *) const {
      return AffinityAttr::lookup(call) == *this;
    }
  }];
}

// Bit N allows queue N.
def HAL_QueueMask : AttrParameter<"int64_t", "the allowed queues">;

def HAL_DeviceAffinityAttr : HAL_AffinityAttr<"DeviceAffinity", "device.affinity"> {
  let summary = "a device global, and which of its queues 0 to 63 may be used";
  let description = [{
    ```mlir
    #hal.device.affinity<@gpu>          // any queue
    #hal.device.affinity<@gpu, [0, 2]>
    ```
  }];
  let parameters = (ins "SymbolRefAttr":$device, HAL_QueueMask:$queue_mask);
  let assemblyFormat = "`<` $device `` custom<QueueMask>($queue_mask) `>`";
}

def HAL_DevicePromiseAttr : HAL_AffinityAttr<"DevicePromise", "device.promise"> {
  let summary = "an affinity to a device that is declared later";
  let description = [{
    Lets a frontend assign work before the devices are chosen. The name is not a symbol use until
    `iree-hal-resolve-device-promises` makes the promise an affinity.

    ```mlir
    #hal.device.promise<@gpu, [0, 2]>
    ```
  }];
  let parameters = (ins "StringAttr":$device, HAL_QueueMask:$queue_mask);
  let assemblyFormat = "`<` custom<DeviceName>($device) `` custom<QueueMask>($queue_mask) `>`";
}

def HAL_DeviceOptimalAttr : HAL_AffinityAttr<"DeviceOptimal", "device.optimal"> {
  let summary = "whichever of several affinities is best at run time";
  let description = [{
    ```mlir
    #hal.device.optimal<[#hal.device.affinity<@cpu>, #hal.device.promise<@gpu>]>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"AffinityAttr">:$affinities);
  let assemblyFormat = "`<` `[` $affinities `]` `>`";
  let genVerifyDecl = 1;
}

def HAL_DeviceLinkAttr : HAL_Attr<"DeviceLink", "device.link"> {
  let summary = "how one device reaches the memory of another";
  let parameters = (ins
    "SymbolRefAttr":$source_device,
    "SymbolRefAttr":$target_device,
    DefaultValuedParameter<"bool", "false">:$unified_memory,
    DefaultValuedParameter<"bool", "false">:$transparent_access,
    OptionalParameter<"DictionaryAttr">:$extra_properties
  );
  let assemblyFormat = [{
    `(` $source_device `->` $target_device `=` ` `
    `{` struct($unified_memory, $transparent_access) `}` (`,` $extra_properties^)? `)`
  }];
}

def HAL_DeviceTopologyAttr : HAL_Attr<"DeviceTopology", "device.topology"> {
  let summary = "the directed links between a module's devices";
  let description = [{
    The value of a module's `stream.topology`.

    ```mlir
    #hal.device.topology<links = [(@gpu -> @cpu = {transparent_access = true})]>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"DeviceLinkAttr">:$links);
  let assemblyFormat = "`<` `links` `=` `[` $links `]` `>`";
}

#endif // HALCFG_IR_AFFINITYATTRS_TD
