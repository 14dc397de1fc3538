// A fake libcuda.so, whose GPUs have the compute capabilities in CAPABILITIES, such as "86 90".
// It runs nothing, and prints the target of each PTX module that IREE's runtime loads.
// Each function declares only the leading arguments that it reads, as C's ABI allows.

#include <cstdlib>
#include <cstring>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <string_view>
#include <vector>

namespace {

constexpr int success = 0;

std::vector<int> get_capabilities() {
  const char *variable = std::getenv("CAPABILITIES");
  std::istringstream numbers(variable ? variable : "");
  return {std::istream_iterator<int>(numbers), {}};
}

int count_devices(int *count) {
  *count = static_cast<int>(get_capabilities().size());
  return success;
}

int get_device(int *device, int ordinal) {
  *device = ordinal;
  return success;
}

int get_attribute(int *value, int attribute, int device) {
  constexpr int major = 75, minor = 76, any_limit = 1 << 20;
  const int capability = get_capabilities().at(device);
  *value = attribute == major ? capability / 10 : attribute == minor ? capability % 10 : any_limit;
  return success;
}

int make_handle(void **handle) {
  static char dummy = 0;
  *handle = &dummy;
  return success;
}

int load_module(void **module, const char *ptx) {
  const char *target = std::strstr(ptx, "sm_");
  std::cout << std::string_view(target, std::strcspn(target, ",\n")) << '\n';
  return make_handle(module);
}

int do_nothing() { return success; }

template <typename Function> void *get_address(Function &function) {
  return reinterpret_cast<void *>(&function);
}

} // namespace

extern "C" int cuGetProcAddress(const char *name, void **function) {
  const std::map<std::string_view, void *> functions{
      {"cuGetProcAddress", get_address(cuGetProcAddress)},
      {"cuDeviceGetCount", get_address(count_devices)},
      {"cuDeviceGet", get_address(get_device)},
      {"cuDeviceGetAttribute", get_address(get_attribute)},
      {"cuModuleLoadDataEx", get_address(load_module)},
      {"cuModuleGetFunction", get_address(make_handle)},
  };
  *function = functions.contains(name) ? functions.at(name) : get_address(do_nothing);
  return success;
}
