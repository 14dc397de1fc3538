#include "halcfg/IR/Dialects.h"

#include "halcfg/IR/HALDialect.h"
#include "halcfg/IR/UtilDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/DialectRegistry.h"

namespace mlir::halcfg {
namespace {

/// A stub for one of IREE's dialects. Its attributes are only carried from a profile to IREE, so
/// keeping their text makes every field that IREE adds work without a change here.
template <const StringLiteral &Name> class TextDialect : public Dialect {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TextDialect)

  explicit TextDialect(MLIRContext *context) : Dialect(Name, context, TypeID::get<TextDialect>()) {
    allowUnknownOperations(context->allowsUnregisteredDialects());
    allowUnknownTypes(context->allowsUnregisteredDialects());
  }

  static constexpr StringLiteral getDialectNamespace() { return Name; }

  Attribute parseAttribute(DialectAsmParser &parser, Type type) const override {
    return OpaqueAttr::get(StringAttr::get(getContext(), Name), parser.getFullSymbolSpec(),
                           type ? type : NoneType::get(getContext()));
  }
};

constexpr StringLiteral kCodegen = "iree_codegen", kCPU = "iree_cpu", kGPU = "iree_gpu",
                        kROCm = "rocm";

} // namespace

void registerDialects(DialectRegistry &registry) {
  registry.insert<HALDialect, util::UtilDialect, TextDialect<kCodegen>, TextDialect<kCPU>,
                  TextDialect<kGPU>, TextDialect<kROCm>>();
}

} // namespace mlir::halcfg
