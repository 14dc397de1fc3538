// Each reader of `import` and `detect` returns devices or a diagnostic for any text.

#include "tools/asm/TargetReader.h"
#include "tools/import/CommandLine.h"
#include "tools/import/ProfileWriter.h"
#include "tools/import/Readers.h"

using namespace mlir::halcfg;

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  static model::library profiles({CONFIGS});
  static const HardwareTables tables = readHardwareTables(CONFIGS).value();
  const ReaderContext context{profiles, tables};
  const auto source = decodeSource("input", {data, size});
  if (!source)
    return 0;
  ProfileWriter writer(profiles, {CONFIGS});
  const auto write = [&](ImportedDevice device) {
    device.warnings.clear();
    to_string(writer.addDevice("found", std::move(device)).errors());
  };
  const auto succeeded = [](const auto &result) {
    if (!result && to_string(result.errors()).empty())
      std::abort();
    return static_cast<bool>(result);
  };

  if (const auto devices = readVulkanProfiles(*source, "", context); succeeded(devices))
    write(devices->front().device);
  if (const auto module = readTargets(*source, profiles.get_catalogue()); succeeded(module))
    write(module->devices.front().device);
  for (const auto read : {readIREECPUInfo, readProcCPUInfo})
    if (const auto cpu = read(*source, context); succeeded(cpu))
      write(*cpu);
  for (const auto read : {readNvidiaSMI, readOldNvidiaSMI, readROCmInfo, readAMDSMI})
    if (const auto gpus = read(*source, context); succeeded(gpus) && !gpus->empty())
      write(gpus->front());
  if (const auto arguments = parseCommandLine(*source); succeeded(arguments))
    succeeded(extractFlags(*arguments));
  return 0;
}
