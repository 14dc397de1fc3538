// The input of custom_pipeline.cpp. It names no device, so the tool's SPEC decides.
util.func public @identity(%x: tensor<4xf32>) -> tensor<4xf32> {
  util.return %x : tensor<4xf32>
}
