// Queries the vendors' tools for the devices of this machine.

#include "tools/import/Import.h"
#include "tools/import/Readers.h"
#include "tools/support/Subprocess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using llvm::StringRef;
using llvm::sys::Process;

namespace mlir::halcfg {
namespace {

struct ToolRun {
  std::string tool;
  /// Empty if the tool is not installed.
  std::optional<ProgramResult> result = {};
};

struct Detector {
  const std::string &name;
  unsigned timeoutSeconds;
  ProfileWriter &writer;
  ReaderContext context;
  MachineEntries machine = {};

  Result<> addDevices() {
    const model::catalogue &profiles = context.profiles.get_catalogue();
    const model::host_cpu host = profiles.services().host();
    ImportedDevice cpu = createCPU(host.triple, host.name, host.features, profiles);
    cpu.notes.emplace_back("This machine's CPU, with the features that work here.");
    RETURN_IF_ERROR(writer.addDevice(name + "-cpu", cpu));
    machine.emplace_back("cpu", model::value::string(name + "-cpu"));
    addGPUs("cuda", queryCUDAGPUs());
    addGPUs("hip", queryHIPGPUs());
    addGPUs("vulkan", queryVulkanGPUs());
    writer.addMachine(name, "cpu", machine);
    return {};
  }

private:
  void addWarning(StringRef subject, StringRef reason) const {
    // A tool that fails usually gives the cause on its last line.
    std::string line = reason.trim().substr(reason.trim().rfind('\n') + 1).str();
    std::replace_if(line.begin(), line.end(), model::text::is_control, ' ');
    writer.warnings.push_back(subject.str() + ": " + line.substr(0, 300));
  }

  /// Returns the value of `result`. On failure, warns about `subject` and returns an empty value.
  template <class T> T getValueOrWarn(const std::string &subject, const Result<T> &result) const {
    if (!result)
      addWarning(subject, getErrorMessage(result));
    return result ? *result : T();
  }

  /// Returns the `gpus` that the environment variable `variable` leaves visible.
  GPUs filterVisible(const GPUs &gpus, const char *variable, VisibilityRules rules = {}) const {
    const std::optional<std::string> list = Process::GetEnv(variable);
    return getValueOrWarn(std::string("leaving out the GPUs of ") + variable,
                          list ? selectVisibleGPUs(gpus, *list, rules) : gpus);
  }

  ToolRun runTool(std::vector<std::string> command) const {
    const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(command[0]);
    if (!path)
      return {command[0]};
    const std::string tool = std::exchange(command[0], *path);
    const Deadline deadline =
        timeoutSeconds ? Deadline(makeDeadline(timeoutSeconds)) : std::nullopt;
    return {tool, runProgram({.command = command, .deadline = deadline})};
  }

  /// Returns the standard output of `run`. Returns null if the tool is not installed, and also,
  /// with a warning, if it failed.
  Source getOutput(const ToolRun &run) const {
    if (!run.result)
      return nullptr;
    const ProgramResult &result = *run.result;
    if (result.status == 0)
      return getValueOrWarn("cannot use the output of " + run.tool,
                            decodeSource(run.tool, result.output));
    const StringRef reason = !result.failureReason.empty()             ? result.failureReason
                             : StringRef(result.errors).trim().empty() ? result.output
                                                                       : result.errors;
    addWarning(run.tool + " failed", reason.trim().empty()
                                         ? "exit status " + std::to_string(result.status)
                                         : reason.str());
    return nullptr;
  }

  /// Applies `read` to the output of `run`. A failure gives a warning and an empty list.
  template <class Reader> auto readOutput(const ToolRun &run, Reader read) const {
    const Source output = getOutput(run);
    if (!output)
      return typename decltype(read(output, context))::value_type();
    const Result<> sizeCheck = verifySize(output, kMaxReportBytes);
    return getValueOrWarn("cannot use the output of " + run.tool,
                          sizeCheck ? read(output, context) : sizeCheck.errors());
  }

  GPUs queryCUDAGPUs() const {
    const auto queryColumns = [&](const std::string &columns) {
      return runTool({"nvidia-smi", "--query-gpu=" + columns, "--format=csv,noheader"});
    };
    const ToolRun run = queryColumns("name,compute_cap,driver_version,uuid");
    const bool isOldDriver =
        run.result && run.result->status != 0 &&
        (run.result->output + run.result->errors).contains(R"("compute_cap" is not a valid field)");
    const GPUs gpus = isOldDriver
                          ? readOutput(queryColumns("name,driver_version,uuid"), readOldNvidiaSMI)
                          : readOutput(run, readNvidiaSMI);
    GPUs visible =
        filterVisible(gpus, "CUDA_VISIBLE_DEVICES",
                      {.hasReportOrder = Process::GetEnv("CUDA_DEVICE_ORDER") == "PCI_BUS_ID"});
    // Only different models need paths, because CUDA may order them differently from nvidia-smi.
    if (areIdentical(gpus))
      for (ImportedDevice &gpu : visible)
        gpu.path.clear();
    return visible;
  }

  GPUs queryHIPGPUs() const {
    // Only rocminfo reports xnack and sramecc. It applies ROCR_VISIBLE_DEVICES itself.
    GPUs gpus = readOutput(runTool({"rocminfo"}), readROCmInfo);
    if (gpus.empty())
      gpus =
          filterVisible(readOutput(runTool({"amd-smi", "static", "--asic", "--json"}), readAMDSMI),
                        "ROCR_VISIBLE_DEVICES");
    // HIP uses the first of these that is not empty. GPU_DEVICE_ORDINAL applies only to OpenCL.
    for (const char *variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"})
      if (!Process::GetEnv(variable).value_or("").empty())
        return filterVisible(gpus, variable, {.skipsDuplicates = true});
    return gpus;
  }

  /// `vulkaninfo` writes JSON for one GPU per run. A GPU whose run fails gets an empty element, so
  /// that the others keep their indices.
  GPUs queryVulkanGPUs() const {
    const Source summary = getOutput(runTool({"vulkaninfo", "--summary"}));
    GPUs gpus;
    while (summary && gpus.size() < kMaxImportedDeviceCount) {
      const std::string index = std::to_string(gpus.size()), heading = "GPU" + index + ':';
      if (!summary->text().contains(heading))
        break;
      const std::vector<NamedImportedDevice> profiles =
          readOutput(runTool({"vulkaninfo", "--json=" + index, "-o", "/dev/stdout"}),
                     [](const Source &json, ReaderContext data) {
                       return readVulkanProfiles(json, "", data);
                     });
      gpus.push_back(profiles.empty() ? ImportedDevice() : profiles.front().device);
      // The runtime identifies a GPU by its UUID without dashes.
      const StringRef section =
          StringRef(summary->text()).split(heading).second.split("\nGPU").first;
      std::string uuid = section.split("deviceUUID").second.split('\n').first.str();
      llvm::erase_if(uuid, std::not_fn(llvm::isHexDigit));
      gpus.back().path = uuid.empty() ? "" : "GPU-" + uuid;
    }
    if (gpus.size() == 1)
      gpus[0].path.clear();
    if (summary && gpus.empty())
      addWarning("cannot use the output of vulkaninfo", "it lists no GPU");
    return gpus;
  }

  /// Writes one profile for each group of consecutive identical `gpus`, and adds to the machine the
  /// groups that IREE can run on.
  void addGPUs(const std::string &deviceID, const GPUs &gpus) {
    const bool hasPaths =
        llvm::none_of(gpus, [](const ImportedDevice &gpu) { return gpu.path.empty(); });
    size_t groupCount = 0, usableCount = 0;
    for (size_t first = 0, end = 0; first < gpus.size(); first = end) {
      const ImportedDevice &gpu = gpus[first];
      std::vector<std::string> paths;
      for (; end < gpus.size() && gpus[end].table == gpu.table; ++end)
        paths.push_back(gpus[end].path);
      if (!gpu.table)
        continue;
      const std::string key = deviceID + (++groupCount == 1 ? "" : std::to_string(groupCount));
      const Result<> added = writer.addDevice(name + '-' + key, gpu);
      if (!added)
        addWarning("leaving out " + model::text::quote(gpu.table["description"].text),
                   gpu.warnings.empty() ? getErrorMessage(added) : gpu.warnings[0]);
      if (!added || !gpu.warnings.empty())
        continue;

      // An ordinal counts the open devices. Opening GPUs by number opens the unusable ones too;
      // opening them by path, or with Vulkan's driver, does not.
      const size_t ordinal = hasPaths || deviceID == "vulkan" ? usableCount : first;
      usableCount += paths.size();
      model::value entry;
      model::set_at(entry, "use", name + '-' + key);
      if (ordinal > 0)
        model::set_at(entry, "ordinal", static_cast<int64_t>(ordinal));
      if (paths.size() > 1)
        model::set_at(entry, "count", static_cast<int64_t>(paths.size()));
      if (hasPaths)
        model::set_at(entry, "paths", paths);
      machine.emplace_back(key, entry.entries().size() == 1 ? entry["use"] : entry);
    }
  }
};

} // namespace

Result<> detectHardware(const std::string &name, unsigned timeoutSeconds, ProfileWriter &writer) {
  ASSIGN_OR_RETURN(const HardwareTables tables, readHardwareTables(writer.getShippedDirectory()));
  return Detector{name, timeoutSeconds, writer, {writer.getProfiles(), tables}}.addDevices();
}

} // namespace mlir::halcfg
