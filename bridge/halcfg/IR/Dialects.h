#ifndef HALCFG_IR_DIALECTS_H
#define HALCFG_IR_DIALECTS_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::halcfg {

/// Registers the dialects that a device target needs: `hal`, `util`, and stubs for IREE's
/// code-generation dialects (`iree_codegen`, `iree_cpu`, `iree_gpu` and `rocm`), whose attributes
/// are kept as text. Nothing is loaded until it is used.
void registerDialects(DialectRegistry &registry);

} // namespace mlir::halcfg

#endif // HALCFG_IR_DIALECTS_H
