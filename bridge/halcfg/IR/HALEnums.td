#ifndef HALCFG_IR_HALENUMS_TD
#define HALCFG_IR_HALENUMS_TD

include "mlir/IR/EnumAttr.td"

// The values are part of the ABI of IREE's runtime. A flag with several bits implies the flags
// that it contains.

class Case<string name, int number, string keyword = name> : I32EnumAttrCase<name, number, keyword>;
class Flag32<string name, int mask> : I32BitEnumAttrCase<name, mask>;
class Flag64<string name, int mask> : I64BitEnumAttrCase<name, mask>;

let cppNamespace = "::mlir::halcfg" in {

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def HAL_MemoryModel : I32EnumAttr<"MemoryModel",
    "whether host and device share memory", [
  Case<"Unified", 0>,
  Case<"Discrete", 1>,
]>;

def HAL_MemoryTypeBitfield : I32BitEnumAttr<"MemoryTypeBitfield",
    "where memory lives and who sees it", [
  Flag32<"None", 0x00>,
  Flag32<"Optimal", 0x01>,
  Flag32<"HostVisible", 0x02>,
  Flag32<"HostCoherent", 0x04>,
  Flag32<"HostCached", 0x08>,
  Flag32<"HostLocal", 0x46>,
  Flag32<"DeviceVisible", 0x10>,
  Flag32<"DeviceLocal", 0x30>,
]>;

def HAL_MemoryAccessBitfield : I32BitEnumAttr<"MemoryAccessBitfield",
    "how mapped memory may be accessed", [
  Flag32<"None", 0x00>,
  Flag32<"Read", 0x01>,
  Flag32<"Write", 0x02>,
  Flag32<"Discard", 0x04>,
  Flag32<"MayAlias", 0x08>,
  Flag32<"Unaligned", 0x10>,
  Flag32<"Any", 0x20>,
]>;

def HAL_BufferUsageBitfield : I32BitEnumAttr<"BufferUsageBitfield",
    "what a buffer may be used for", [
  Flag32<"None", 0x00000000>,
  Flag32<"TransferSource", 0x00000001>,
  Flag32<"TransferTarget", 0x00000002>,
  Flag32<"Transfer", 0x00000003>,
  Flag32<"DispatchIndirectParameters", 0x00000100>,
  Flag32<"DispatchUniformRead", 0x00000200>,
  Flag32<"DispatchStorageRead", 0x00000400>,
  Flag32<"DispatchStorageWrite", 0x00000800>,
  Flag32<"DispatchStorage", 0x00000C00>,
  Flag32<"DispatchImageRead", 0x00001000>,
  Flag32<"DispatchImageWrite", 0x00002000>,
  Flag32<"DispatchImage", 0x00003000>,
  Flag32<"SharingExport", 0x00010000>,
  Flag32<"SharingReplicate", 0x00020000>,
  Flag32<"SharingConcurrent", 0x00040000>,
  Flag32<"SharingImmutable", 0x00080000>,
  Flag32<"MappingScoped", 0x01000000>,
  Flag32<"MappingPersistent", 0x02000000>,
  Flag32<"MappingOptional", 0x04000000>,
  Flag32<"MappingAccessRandom", 0x08000000>,
  Flag32<"MappingAccessSequentialWrite", 0x10000000>,
  Flag32<"Mapping", 0x09000000>,
]>;

//===----------------------------------------------------------------------===//
// Commands and synchronization
//===----------------------------------------------------------------------===//

def HAL_CommandBufferModeBitfield : I32BitEnumAttr<"CommandBufferModeBitfield",
    "how a command buffer is submitted", [
  Flag32<"None", 0x00>,
  Flag32<"OneShot", 0x01>,
  Flag32<"AllowInlineExecution", 0x10>,
]>;

def HAL_CommandCategoryBitfield : I32BitEnumAttr<"CommandCategoryBitfield",
    "kinds of command", [
  Flag32<"None", 0x0>,
  Flag32<"Transfer", 0x1>,
  Flag32<"Dispatch", 0x2>,
]>;

def HAL_DispatchFlags : I64BitEnumAttr<"DispatchFlags",
    "dispatch flags", [
  Flag64<"None", 0x0>,
  Flag64<"Reserved", 0x1>,
]>;

def HAL_ExecutionStageBitfield : I32BitEnumAttr<"ExecutionStageBitfield",
    "stages that a command passes through", [
  Flag32<"None", 0x00>,
  Flag32<"CommandIssue", 0x01>,
  Flag32<"CommandProcess", 0x02>,
  Flag32<"Dispatch", 0x04>,
  Flag32<"Transfer", 0x08>,
  Flag32<"CommandRetire", 0x10>,
  Flag32<"Host", 0x20>,
]>;

def HAL_ExecutionBarrierFlagBitfield : I64BitEnumAttr<"ExecutionBarrierFlagBitfield",
    "execution barrier flags", [
  Flag64<"None", 0x0>,
  Flag64<"Reserved", 0x1>,
]>;

def HAL_FenceFlagBitfield : I64BitEnumAttr<"FenceFlagBitfield",
    "fence flags", [
  Flag64<"None", 0x0>,
  Flag64<"Reserved", 0x1>,
]>;

def HAL_AccessScopeBitfield : I32BitEnumAttr<"AccessScopeBitfield",
    "accesses that a barrier orders", [
  Flag32<"None", 0x000>,
  Flag32<"IndirectCommandRead", 0x001>,
  Flag32<"ConstantRead", 0x002>,
  Flag32<"DispatchRead", 0x004>,
  Flag32<"DispatchWrite", 0x008>,
  Flag32<"TransferRead", 0x010>,
  Flag32<"TransferWrite", 0x020>,
  Flag32<"HostRead", 0x040>,
  Flag32<"HostWrite", 0x080>,
  Flag32<"MemoryRead", 0x100>,
  Flag32<"MemoryWrite", 0x200>,
]>;

//===----------------------------------------------------------------------===//
// Entry points
//===----------------------------------------------------------------------===//

// `#hal.descriptor_type` is the attribute of this enum.
let genSpecializedAttr = 0 in
def HAL_DescriptorType : I32EnumAttr<"DescriptorType",
    "kind of bound buffer", [
  Case<"UniformBuffer", 6, "uniform_buffer">,
  Case<"StorageBuffer", 7, "storage_buffer">,
]>;

def HAL_DescriptorFlags : I32BitEnumAttr<"DescriptorFlags",
    "binding flags", [
  Flag32<"None", 0x0>,
  Flag32<"ReadOnly", 0x1>,
  Flag32<"Indirect", 0x2>,
]>;

def HAL_PipelineLayoutFlags : I32BitEnumAttr<"PipelineLayoutFlags",
    "pipeline layout flags", [
  Flag32<"None", 0x0>,
  Flag32<"Indirect", 0x1>,
]>;

def HAL_CallingConvention : I32EnumAttr<"CallingConvention",
    "calling convention of a linked function", [
  Case<"Default", 0>,
]>;

def HAL_ExecutionModel : I32EnumAttr<"ExecutionModel",
    "how a function waits for its inputs and signals its results", [
  Case<"Synchronous", 0, "synchronous">,
  Case<"CoarseFences", 1, "coarse_fences">,
]>;

//===----------------------------------------------------------------------===//
// Collectives
//===----------------------------------------------------------------------===//

def HAL_CollectiveKind : I32EnumAttr<"CollectiveKind",
    "collective operation", [
  Case<"AllGather", 0, "all_gather">,
  Case<"AllReduce", 1, "all_reduce">,
  Case<"AllToAll", 2, "all_to_all">,
  Case<"Broadcast", 3, "broadcast">,
  Case<"Reduce", 4, "reduce">,
  Case<"ReduceScatter", 5, "reduce_scatter">,
  Case<"Send", 6, "send">,
  Case<"Recv", 7, "recv">,
  Case<"SendRecv", 8, "send_recv">,
]>;

def HAL_CollectiveReductionOp : I32EnumAttr<"CollectiveReductionOp",
    "how a collective combines elements", [
  Case<"None", 0, "none">,
  Case<"ReductionSum", 1, "sum">,
  Case<"ReductionProduct", 2, "product">,
  Case<"ReductionMinimum", 3, "minimum">,
  Case<"ReductionMaximum", 4, "maximum">,
  Case<"ReductionAverage", 5, "average">,
]>;

def HAL_CollectiveElementType : I32EnumAttr<"CollectiveElementType",
    "element type of a collective", [
  Case<"Sint8", 0, "si8">,
  Case<"Uint8", 1, "ui8">,
  Case<"Sint16", 2, "si16">,
  Case<"Uint16", 3, "ui16">,
  Case<"Sint32", 4, "si32">,
  Case<"Uint32", 5, "ui32">,
  Case<"Sint64", 6, "si64">,
  Case<"Uint64", 7, "ui64">,
  Case<"Float16", 8, "f16">,
  Case<"Float32", 9, "f32">,
  Case<"Float64", 10, "f64">,
  Case<"BFloat16", 11, "bf16">,
  Case<"Float8E5M2", 12, "f8E5M2">,
  Case<"Float8E4M3FN", 13, "f8E4M3FN">,
  Case<"Float8E5M2FNUZ", 14, "f8E5M2FNUZ">,
  Case<"Float8E4M3FNUZ", 15, "f8E4M3FNUZ">,
]>;

} // cppNamespace

#endif // HALCFG_IR_HALENUMS_TD
