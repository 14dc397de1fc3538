#include "tools/compile/execute/Miscompilations.h"
#include "tools/compile/rewrites/GenericModule.h"
#include "tools/compile/rewrites/LinalgOp.h"
#include "tools/iree/FlagNames.h"

#include "halcfg/impl/plan/unsound_passes.hpp"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <map>

namespace mlir::halcfg {

static bool hasUnsignedCast(Operation *op) {
  return bodyContains(op, "arith.extui", "arith.uitofp", "arith.fptoui");
}

/// Whether `value` is a floating-point zero, or a tensor of them.
static bool isZero(Value value) {
  Operation *op = value.getDefiningOp();
  if (isOp(op, "linalg.broadcast", "linalg.fill", "linalg.transpose", "tensor.cast",
           "tensor.collapse_shape", "tensor.expand_shape", "tensor.splat"))
    return isZero(op->getOperand(0));
  Attribute constant = isOp(op, "arith.constant") ? getProperties(op).get("value") : nullptr;
  if (auto splat = dyn_cast_if_present<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<Attribute>();
  auto number = dyn_cast_if_present<FloatAttr>(constant);
  return number && number.getValue().isZero();
}

/// Returns the operation that computes the first value that `generic` yields, or null.
static Operation *getYieldedOp(Operation *generic) {
  return getBody(generic).back().getOperand(0).getDefiningOp();
}

/// Returns the multiplication in the sum that the body of `generic` yields, or null.
static Operation *findAccumulatedProduct(Operation *generic) {
  Operation *sum = getYieldedOp(generic);
  if (!isOp(sum, "arith.addf", "arith.addi", "arith.ori", "complex.add"))
    return nullptr;
  for (Value term : sum->getOperands()) {
    Operation *product = term.getDefiningOp();
    // MLIR's test for a contraction skips any unary operation.
    while (product && product->getNumOperands() == 1)
      product = product->getOperand(0).getDefiningOp();
    if (isOp(product, "arith.mulf", "arith.muli", "arith.andi", "complex.mul"))
      return product;
  }
  return nullptr;
}

/// Whether the body of `generic` is `accumulator + a * b`, with only conversions of `a` and `b`.
static bool isMultiplyAccumulate(Operation *generic) {
  Block &body = getBody(generic);
  Operation *product = findAccumulatedProduct(generic);
  if (!product || body.getNumArguments() != 3)
    return false;
  const auto skipCasts = [](Value value) {
    while (isOp(value.getDefiningOp(), "arith.extf", "arith.extsi", "arith.extui", "arith.fptosi",
                "arith.fptoui", "arith.sitofp", "arith.truncf", "arith.trunci", "arith.uitofp"))
      value = value.getDefiningOp()->getOperand(0);
    return value;
  };
  const auto containsBoth = [](ValueRange values, Value first, Value second) {
    return llvm::is_contained(values, first) && llvm::is_contained(values, second);
  };
  return containsBoth({skipCasts(product->getOperand(0)), skipCasts(product->getOperand(1))},
                      body.getArgument(0), body.getArgument(1)) &&
         containsBoth(getYieldedOp(generic)->getOperands(), body.getArgument(2),
                      product->getResult(0));
}

/// Returns how a rewrite that relies on `assumption` would change the semantics of `op`, or an
/// empty string if it would not. A `linalg.generic` in an unknown form counts as a violation.
static StringRef describeViolation(model::pass_assumption assumption, Operation *op) {
  using enum model::pass_assumption;
  if (assumption == f32_convolution_from_zero) {
    if (!isOp(op, "linalg.conv_2d_nchw_fchw", "linalg.conv_2d_nhwc_hwcf"))
      return "";
    if (!llvm::all_of(op->getRegion(0).getArgumentTypes(), [](Type type) { return type.isF32(); }))
      return "it computes with f32 coefficients, and the convolution is not in f32";
    return isZero(op->getOperands().back()) ? "" : "it drops the accumulator, which is not zero";
  }
  if (assumption == signed_matmul)
    return isOp(op, "linalg.matmul", "linalg.batch_matmul") && hasUnsignedCast(op)
               ? "it treats the unsigned operands as signed"
               : "";

  if (!isOp(op, "linalg.generic") || op->getNumOperands() < 3)
    return "";
  const auto iterators = getProperties(op).getAs<ArrayAttr>(iree::kIteratorTypes);
  const SmallVector<AffineMap> maps = getIndexingMaps(op);
  if (!iterators || maps.empty())
    return "halcfg cannot read its loops";
  const auto isParallel = [](Attribute iterator) {
    auto opaque = dyn_cast<OpaqueAttr>(iterator);
    return opaque && opaque.getAttrData().contains("<parallel>");
  };
  if (llvm::all_of(iterators, isParallel))
    return "";
  const bool isConvolution = llvm::any_of(
      maps, [](AffineMap map) { return !map.isProjectedPermutation(/*allowZeroInResults=*/true); });
  if (assumption == standard_loop_order)
    return isConvolution && (!std::ranges::is_partitioned(iterators.getValue(), isParallel) ||
                             bodyContains(op, "linalg.index"))
               ? "it reorders the loops, but not their iterator types or linalg.index"
               : "";
  if (assumption == zero_is_neutral)
    return isMultiplyAccumulate(op) ? "" : "it pads with zeros, which change this reduction";
  const bool isMatched =
      assumption == signed_convolution ? isConvolution : findAccumulatedProduct(op) != nullptr;
  return isMatched && (!isMultiplyAccumulate(op) || hasUnsignedCast(op))
             ? "it can replace the body with a sum of signed products"
             : "";
}

/// A description of each operation that violates an assumption, keyed by a fingerprint that changes
/// when the operation is rewritten.
using Violations = std::multimap<std::string, std::string>;

/// Completes `prefix`, which ends between two passes, to a pipeline. MLIR rejects an empty `op()`.
static std::string closePipeline(StringRef prefix) {
  constexpr StringRef kSeparators = ", \t\r\n";
  for (prefix = prefix.rtrim(kSeparators); prefix.consume_back("(");)
    prefix = prefix.take_front(prefix.find_last_of("(,") + 1).rtrim(kSeparators);
  std::string pipeline = prefix.str();
  for (size_t i = prefix.count(')'); i < prefix.count('('); ++i)
    pipeline += ')';
  return pipeline;
}

/// Runs only `pipelinePrefix`, and returns the operations that then violate `assumption`.
static Result<Violations> findViolations(CompilationState state, StringRef pipelinePrefix,
                                         model::pass_assumption assumption) {
  // IREE applies the preprocessing specs after the pipeline, in the same phase.
  state.arguments = state.arguments.without({"iree-preprocessing-"});
  state.arguments.append(
      {llvm::formatv("--{0}={1}", iree::kPassPipelineFlag, closePipeline(pipelinePrefix)).str()});
  ASSIGN_OR_RETURN(const Buffer text, state.inspectAfter(Phase::Preprocessing));
  ASSIGN_OR_RETURN(const auto module, GenericModule::parse(text->getBuffer()));

  Violations violations;
  bool hasFunctionPipeline = false;
  module->getRoot().walk([&](Operation *op) {
    hasFunctionPipeline |= op->hasAttr(iree::kPreprocessingPipeline);
    const StringRef effect = describeViolation(assumption, op);
    if (effect.empty())
      return;
    std::string fingerprint, description = op->getName().getStringRef().str();
    llvm::raw_string_ostream stream(fingerprint);
    stream << op->getName() << op->getLoc() << getProperties(op);
    llvm::interleaveComma(op->getOperandTypes(), stream);
    if (auto location = op->getLoc()->findInstanceOf<FileLineColLoc>())
      description +=
          llvm::formatv(" at line {0}, column {1}", location.getLine(), location.getColumn());
    violations.emplace(fingerprint, description + ": " + effect.str());
  });
  if (hasFunctionPipeline)
    return makeError("halcfg cannot check --" + Twine(iree::kPassPipelineFlag) +
                     " on a function with a " + iree::kPreprocessingPipeline + " attribute");
  return violations;
}

Result<> verifyPassAssumptions(const CompilationState &state,
                               const model::location &pipelineLocation) {
  const StringRef pipeline = state.arguments.find(iree::kPassPipelineFlag).value_or("");
  for (const StringRef name : model::split_pipeline_words(pipeline)) {
    const model::unsound_pass *pass = model::find_unsound_pass(name);
    if (!pass)
      continue;
    const size_t start = name.begin() - pipeline.begin();
    ASSIGN_OR_RETURN(const Violations before,
                     findViolations(state, pipeline.take_front(start), pass->assumption));
    if (before.empty())
      continue;
    const bool hasOptions = pipeline.substr(start + name.size()).ltrim().starts_with("{");
    const size_t end = hasOptions ? pipeline.find('}', start) + 1 : start + name.size();
    ASSIGN_OR_RETURN(const Violations after,
                     findViolations(state, pipeline.take_front(end), pass->assumption));
    for (const auto &[fingerprint, description] : before)
      if (after.count(fingerprint) < before.count(fingerprint))
        return model::diagnostic{
            pipelineLocation,
            llvm::formatv("the pass {0} would miscompile the model's {1}", name, description),
            "remove the pass from the preprocessing pipeline, or run `halcfg tune` again"};
  }
  return {};
}

} // namespace mlir::halcfg
