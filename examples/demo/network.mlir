// A two-layer perceptron: softmax(relu(x * w1 + b1) * w2).
func.func @predict(%x: tensor<2x4xf32>) -> tensor<2x2xf32> {
  %w1 = arith.constant dense<[[0.5, -1.0, 0.25], [1.0, 0.5, -0.5],
                              [-0.25, 0.75, 1.0], [0.5, 0.25, -1.0]]> : tensor<4x3xf32>
  %b1 = arith.constant dense<[[0.1, -0.2, 0.3], [0.1, -0.2, 0.3]]> : tensor<2x3xf32>
  %w2 = arith.constant dense<[[0.5, -0.25], [-1.0, 0.5], [0.75, 1.0]]> : tensor<3x2xf32>
  %floor = arith.constant dense<0.0> : tensor<2x3xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>

  %sums = linalg.matmul ins(%x, %w1 : tensor<2x4xf32>, tensor<4x3xf32>)
                        outs(%b1 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %hidden = arith.maximumf %sums, %floor : tensor<2x3xf32>
  %scores = linalg.matmul ins(%hidden, %w2 : tensor<2x3xf32>, tensor<3x2xf32>)
                          outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %chances = linalg.softmax dimension(1) ins(%scores : tensor<2x2xf32>)
                            outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %chances : tensor<2x2xf32>
}
