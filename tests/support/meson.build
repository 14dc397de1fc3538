shared_module('cuda', 'fake_cuda_driver.cpp')
