#ifndef HALCFG_IR_HALBASE_TD
#define HALCFG_IR_HALBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def HAL_Dialect : Dialect {
  let name = "hal";
  let cppNamespace = "::mlir::halcfg";
  let summary = "the part of IREE's hardware abstraction layer that names and finds devices";
  let description = [{
    If the context allows unregistered dialects when this one is loaded, IREE's other `hal`
    operations pass through in generic form.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::halcfg::util::UtilDialect"];
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    /// On a module: the devices that are yet to become globals, as an array or a dictionary.
    static constexpr StringLiteral kDeviceTargetsAttrName = "hal.device.targets";
    /// On a module: the name or index of the device that is to become the default.
    static constexpr StringLiteral kDefaultDeviceAttrName = "hal.device.default";
    /// On any operation: the executable target of the code inside it.
    static constexpr StringLiteral kExecutableTargetAttrName = "hal.executable.target";
    /// On an operation, argument or result: its affinity.
    static constexpr StringLiteral kAffinityAttrName = "stream.affinity";
    /// On an operation with regions: the affinity of the nested operations that have none.
    static constexpr StringLiteral kDefaultAffinityAttrName = "stream.affinity.default";

    Attribute parseAttribute(DialectAsmParser &parser, Type type) const override;
    void printAttribute(Attribute attr, DialectAsmPrinter &printer) const override;
    Type parseType(DialectAsmParser &parser) const override;
    void printType(Type type, DialectAsmPrinter &printer) const override;

  private:
    void registerAttributes();
  }];
}

class HAL_Type<string name, string keyword, string text> : TypeDef<HAL_Dialect, name> {
  let mnemonic = keyword;
  let summary = text;
}

def HAL_Allocator : HAL_Type<"Allocator", "allocator", "allocator of buffers">;
def HAL_Buffer : HAL_Type<"Buffer", "buffer", "range of memory">;
def HAL_BufferView : HAL_Type<"BufferView", "buffer_view", "buffer with a shape and element type">;
def HAL_Channel : HAL_Type<"Channel", "channel", "group of peers for collectives">;
def HAL_CommandBuffer : HAL_Type<"CommandBuffer", "command_buffer", "recorded commands">;
def HAL_Device : HAL_Type<"Device", "device", "device">;
def HAL_Event : HAL_Type<"Event", "event", "point of synchronization in a command buffer">;
def HAL_Executable : HAL_Type<"Executable", "executable", "code loaded on a device">;
def HAL_Fence : HAL_Type<"Fence", "fence", "set of points on semaphores' timelines">;
def HAL_File : HAL_Type<"File", "file", "file that a device can read or write">;
def HAL_Semaphore : HAL_Type<"Semaphore", "semaphore", "timeline semaphore">;

// IREE has retired these four. They remain so that older modules can be read.
def HAL_DescriptorSet : HAL_Type<"DescriptorSet", "descriptor_set", "set of bound buffers">;
def HAL_DescriptorSetLayout
    : HAL_Type<"DescriptorSetLayout", "descriptor_set_layout", "layout of a descriptor set">;
def HAL_ExecutableLayout
    : HAL_Type<"ExecutableLayout", "executable_layout", "layout of an entry point's bindings">;
def HAL_RingBuffer : HAL_Type<"RingBuffer", "ring_buffer", "circular buffer">;

class HAL_Attr<string name, string keyword, list<Trait> traits = []>
    : AttrDef<HAL_Dialect, name, traits> {
  let mnemonic = keyword;
}

#endif // HALCFG_IR_HALBASE_TD
