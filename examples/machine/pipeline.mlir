// Squares on one device and doubles on the other. A machine keeps the promises.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %square = arith.mulf %x, %x : tensor<4xf32>
  %there = flow.tensor.transfer %square : tensor<4xf32> to #hal.device.promise<@back>
  %double = arith.addf %there, %there : tensor<4xf32>
  %here = flow.tensor.transfer %double : tensor<4xf32> to #hal.device.promise<@front>
  return %here : tensor<4xf32>
}
