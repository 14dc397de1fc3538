#include "tools/compile/rewrites/GenericModule.h"

#include "tools/iree/IREEIRNames.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/AsmState.h"

namespace mlir::halcfg {

Result<std::unique_ptr<GenericModule>> GenericModule::parse(StringRef text) {
  auto module = std::make_unique<GenericModule>();
  module->text = text;
  // The resource section holds the weights, which no rewrite reads. `print` copies it as text.
  const StringRef operations = text.take_front(text.find("\n{-#\n"));
  module->sourceManager.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(operations, "", /*RequiresNullTerminator=*/false), {});
  module->context.allowUnregisteredDialects();
  std::string reason = "it is not one module";
  const ScopedDiagnosticHandler handler(&module->context,
                                        [&](Diagnostic &diagnostic) { reason = diagnostic.str(); });
  const ParserConfig config(&module->context, /*verifyAfterParse=*/false);
  Block &block = module->topLevelBlock;
  if (failed(parseAsmSourceFile(module->sourceManager, &block, config, &module->parserState)) ||
      !llvm::hasSingleElement(block) || !isa<ModuleOp>(block.front()) ||
      !block.front().getRegion(0).hasOneBlock())
    return iree::makeFormError("cannot read IREE's output: " + reason);
  return module;
}

StringRef GenericModule::getText(Operation *op) const {
  const SMRange range = parserState.getOpDef(op)->scopeLoc;
  return std::string_view(range.Start.getPointer(), range.End.getPointer());
}

void GenericModule::print(raw_ostream &os) && {
  const char *position = text.begin();
  const auto copyUpToAndSkip = [&](StringRef skipped) {
    os.write(position, skipped.begin() - position);
    position = skipped.end();
  };
  for (const auto &[original, replacement] : replacements) {
    copyUpToAndSkip(original);
    os << replacement;
  }
  for (Operation &op : llvm::make_early_inc_range(getRoot().getOps())) {
    if (!changedOps.contains(&op))
      continue;
    copyUpToAndSkip(getText(&op));
    op.remove(); // Otherwise the printer would number the values of the whole module.
    const OwningOpRef<Operation *> owner(&op);
    op.print(os, OpPrintingFlags().printGenericOpForm().enableDebugInfo().useLocalScope());
  }
  os.write(position, text.end() - position);
}

Result<> rewriteModule(Rewrite rewrite, StringRef text, raw_ostream &os) {
  ASSIGN_OR_RETURN(const auto module, GenericModule::parse(text));
  RETURN_IF_ERROR(rewrite(*module));
  std::move(*module).print(os);
  return {};
}

} // namespace mlir::halcfg
