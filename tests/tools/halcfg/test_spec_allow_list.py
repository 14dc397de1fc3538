"""A spec in a profile may hold only listed operations. No test here gives a spec to IREE."""

import pytest

from support.tools import HALCFG, IREE_OPT, run

TUNING_SPEC = """
// A comment may say llvm.call, "hal.import" or a > b.
module @spec attributes {transform.with_named_sequence} {
  transform.named_sequence @apply(%op: !transform.any_op {transform.readonly},
                                  %config: !transform.any_param {transform.readonly}) {
    transform.annotate %op "compilation_info" = %config : !transform.any_op, !transform.any_param
    transform.print name = "applied"
    transform.yield
  }
  transform.named_sequence @match(%op: !transform.any_op {transform.readonly})
      -> (!transform.any_op, !transform.any_param) {
    transform.match.operation_name %op ["linalg.matmul", "scf.for"] : !transform.any_op
    %ins, %outs = transform.iree.match.cast_compatible_dag_from_root %op {
    ^bb0(%a: tensor<?x8xf32>, %b: tensor<8x8xf32>, %c: tensor<?x8xf32>):
      %zero = arith.constant 0.0e+00 : f32
      %0 = linalg.fill ins(%zero : f32) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
      %1 = linalg.matmul ins(%a, %b : tensor<?x8xf32>, tensor<8x8xf32>)
                         outs(%0 : tensor<?x8xf32>) -> tensor<?x8xf32>
    } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
    %config = transform.param.constant #iree_codegen.compilation_info<
      // The sizes are for (m, n, k).
      lowering_config = #iree_cpu.lowering_config<distribution = [8, 8, 0]>,
      translation_info = #iree_codegen.translation_info<
        pipeline = #iree_cpu.pipeline<DoubleTilingExpert>, {"any-key" = "text"}>
    > -> !transform.any_param
    transform.yield %op, %config : !transform.any_op, !transform.any_param
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.consumed})
      -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
    %0 = transform.foreach_match in %root @match -> @apply
        : (!transform.any_op) -> !transform.any_op
    transform.yield %0 : !transform.any_op
  }
}"""
PDL_SPEC = """
pdl.pattern @commute : benefit(1) {
  %type = pdl.type : f32
  %a = pdl.operand
  %b = pdl.operand
  %old = pdl.operation "arith.addf"(%a, %b : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %old {
    %new = pdl.operation "arith.addf"(%b, %a : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    pdl.replace %old with %new
  }
}"""


@pytest.fixture
def check_spec(write_file):
    def check(spec, status):
        write_file(spec, "spec.mlir")
        options = 'options.preprocessing-transform-spec-filename = "spec.mlir"'
        config = write_file(f'[device.x]\nextends = "znver3"\n{options}')
        return run(HALCFG, "check", config, status=status).stderr

    return check


@pytest.mark.parametrize("spec", [TUNING_SPEC, PDL_SPEC], ids=["tuning", "pdl"])
def test_listed_spec_is_accepted_in_every_form(check_spec, spec):
    check_spec(spec, status=0)
    for form in ["--mlir-print-debuginfo", "--mlir-print-op-generic"]:
        check_spec(run(IREE_OPT, form, stdin=spec).stdout, status=0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("stream.executable @empty {}", '"stream.executable"'),
        ("module { module { util.func @f() } }", '"util.func"'),
        ("%0 = transform.util.import_symbol @f into %m", '"transform.util.import_symbol"'),
        ("%0 = transform.structured.replace %m {}", '"transform.structured.replace"'),
        ("transform.added_in_a_later_release %m", '"transform.added_in_a_later_release"'),
        ('"llvm.mlir.undef"() : () -> i32', '"llvm.mlir.undef"'),
        ('"\\6Clvm\\2Eunreachable"() : () -> ()', "6Clvm"),
        ('transform.print "llvm.unreachable"() : () -> ()', '"llvm.unreachable"'),
        ('%0 = apply_registered_pass "cse" to %m', '"apply_registered_pass"'),
        ('%0 = pdl.operation "llvm.unreachable"', '"llvm.unreachable"'),
        ('"pdl.operation"() <{opName = "llvm.unreachable"}>', '"llvm.unreachable"'),
        ('#name = "llvm.unreachable"', '"llvm.unreachable"'),
        ('pdl.rewrite %0 with "rewriteAsFlowDispatch"', '"rewriteAsFlowDispatch"'),
        ('transform.annotate %m "callee" = %p', '"callee"'),
        ('"transform.annotate"(%m) <{transform.print, name = "callee"}>', '"callee"'),
        ('#a = #iree_codegen.pass_pipeline<"cse">', '"#iree_codegen.pass_pipeline"'),
        ('#a = #iree_codegen<pass_pipeline<"cse">>', '"#iree_codegen.pass_pipeline"'),
        ('#a = [#util.preprocessing_pipeline<"cse">]', '"#util.preprocessing_pipeline"'),
        ("#a = 0xAllvm.unreachable", '"llvm.unreachable"'),
        ("#a = 1.0e5llvm.unreachable", '"llvm.unreachable"'),
        ("// comment\rllvm.unreachable", '"llvm.unreachable"'),
        ("#a = #gpu.thread<x // > llvm.unreachable\n>", "a comment inside an attribute"),
        ("#a = tensor<1xf32, #b-> module", '"#b-"'),
        ("#a = affine_map<(d0) -> (d0 <)>", "unbalanced"),
        ("{-# dialect_resources: {} #-}", "not allowed"),
        ('"open', "unterminated"),
    ],
)
def test_unlisted_construct_is_rejected_with_its_line(check_spec, text, expected):
    errors = check_spec(f"module {{}}\n{text}", status=1)
    assert "my.toml:3:" in errors
    assert "line 2: " in errors
    assert expected in errors
