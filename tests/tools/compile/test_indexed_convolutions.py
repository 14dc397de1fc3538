"""IREE renumbers the loops of a convolution for a CPU, but not its `linalg.index` operations."""

from support.tools import IREE_RUN_MODULE, run

# Each result is the sum of 3 products of the image, and of the filter's index.
REDUCTION = """func.func @main(%image: tensor<{size}xi32>, %filter: tensor<4x3xi32>,
    %initial: tensor<4x6xi32>) -> tensor<4x6xi32> {{
  %result = linalg.generic {{
      indexing_maps = [affine_map<(f, x, w) -> ({position})>, affine_map<(f, x, w) -> (f, w)>,
                       affine_map<(f, x, w) -> (f, x)>],
      iterator_types = ["parallel", "parallel", "reduction"]}}
      ins(%image, %filter : tensor<{size}xi32>, tensor<4x3xi32>)
      outs(%initial : tensor<4x6xi32>) {{
  ^bb0(%pixel: i32, %weight: i32, %sum: i32):
    %index = linalg.index 0 : index
    %offset = arith.index_cast %index : index to i32
    %product = arith.muli %pixel, %weight : i32
    %term = arith.addi %product, %offset : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  }} -> tensor<4x6xi32>
  return %result : tensor<4x6xi32>
}}"""


def test_a_convolution_with_an_index_is_rejected(compile_module):
    errors = compile_module(REDUCTION.format(size=8, position="x + w"), "-t=x86-64", status=1)
    assert "its body uses linalg.index" in errors


def test_another_reduction_with_an_index_is_correct(compile_module):
    module = compile_module(REDUCTION.format(size="6x3", position="x, w"), "-t=x86-64")
    inputs = ["--input=6x3xi32=1", "--input=4x3xi32=1", "--input=4x6xi32=0"]
    output = run(IREE_RUN_MODULE, f"--module={module}", *inputs).stdout
    assert "[3 3 3 3 3 3][6 6 6 6 6 6][9 9 9 9 9 9][12 12 12 12 12 12]" in output
