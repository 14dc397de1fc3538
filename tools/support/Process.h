#ifndef HALCFG_TOOLS_SUPPORT_PROCESS_H
#define HALCFG_TOOLS_SUPPORT_PROCESS_H

namespace mlir::halcfg {

/// Call this at the start of `main`. It turns memory exhaustion and an exceeded file size limit
/// into errors instead of crashes. Signals that `nohup` or a shell's `&` has ignored stay ignored.
void setUpProcess();

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_PROCESS_H
