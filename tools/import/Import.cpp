#include "tools/import/Import.h"

#include "tools/asm/TargetReader.h"
#include "tools/import/CommandLine.h"
#include "tools/import/FlagReader.h"
#include "tools/import/Readers.h"
#include "tools/iree/Compiler.h"
#include "tools/support/InputFile.h"
#include "tools/vmfb/Module.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <array>

using llvm::StringRef;

namespace mlir::halcfg {
namespace {

bool isMLIR(StringRef text) {
  return text.contains("#hal") || text.contains("func.func") || text.ltrim().starts_with("module");
}

/// Whether `path` is a regular file that starts as a `.vmfb` does. A pipe is left unread.
bool hasCompiledModuleHeader(StringRef path) {
  if (path == "-" || !llvm::sys::fs::is_regular_file(path))
    return false;
  std::array<char, 256> header{};
  const Result<InputFile> file = InputFile::open(path);
  return file && file->read(header) && Container::isRecognized({header.data(), header.size()});
}

/// Returns the bytes of `path`. Fails at the size limit of their format, since a pipe may never
/// end.
Result<std::string> readInput(const std::string &path, const std::string &displayName) {
  const auto makeSizeError = [&](size_t limit) {
    return makeError(displayName + " is larger than " + llvm::Twine(limit >> 20) + " MiB");
  };
  uint64_t size = 0;
  const bool isFile = llvm::sys::fs::is_regular_file(path) && !llvm::sys::fs::file_size(path, size);
  if (size > kMaxMLIRBytes)
    return makeSizeError(kMaxMLIRBytes);
  std::string bytes;
  bytes.reserve(size);
  size_t limit = isFile ? kMaxMLIRBytes : kMaxReportBytes;
  RETURN_IF_ERROR(readFileChunks(path, [&](StringRef chunk) -> Result<> {
    bytes += chunk;
    if (bytes.size() > limit && limit < kMaxMLIRBytes && isMLIR(bytes))
      limit = kMaxMLIRBytes;
    return bytes.size() > limit ? makeSizeError(limit) : Result<>();
  }));
  return bytes;
}

/// Removes the escape sequences, no-break spaces and CRs that a terminal or a web page adds.
Source normalizePastedText(const Source &source) {
  StringRef rest = source->text();
  std::string text;
  while (!rest.empty()) {
    if (rest.consume_front("\x1b["))
      rest = rest.drop_until(llvm::isAlpha).substr(1);
    else if (rest.consume_front("\u00a0"))
      text += ' ';
    else if (rest.consume_front("\r\n") || rest.consume_front("\r"))
      text += '\n';
    else
      text += std::exchange(rest, rest.drop_front()).front();
  }
  return std::make_shared<model::source_file>(source->path(), std::move(text));
}

struct Importer {
  const std::string &name;
  ProfileWriter &writer;
  /// The first comment above each table.
  std::string originComment;

  Result<> addDevice(const std::string &deviceName, ImportedDevice device) const {
    device.notes.insert(device.notes.begin(), originComment);
    return writer.addDevice(deviceName, std::move(device));
  }

  Result<> addCPU(const Source &source,
                  Result<ImportedDevice> (&read)(const Source &, ReaderContext)) const {
    RETURN_IF_ERROR(verifySize(source, kMaxReportBytes));
    ASSIGN_OR_RETURN(const HardwareTables tables, readHardwareTables(writer.getShippedDirectory()));
    ASSIGN_OR_RETURN(ImportedDevice cpu, read(source, {writer.getProfiles(), tables}));
    return addDevice(name, std::move(cpu));
  }

  /// If there are several profiles, each gets its own name, and `name` is their baseline.
  Result<> addVulkanProfiles(const Source &source, StringRef profileFilter) const {
    RETURN_IF_ERROR(verifySize(source, kMaxReportBytes));
    ASSIGN_OR_RETURN(const HardwareTables tables, readHardwareTables(writer.getShippedDirectory()));
    ASSIGN_OR_RETURN(const std::vector<NamedImportedDevice> devices,
                     readVulkanProfiles(source, profileFilter, {writer.getProfiles(), tables}));
    for (const auto &[profileName, device] : devices) {
      if (devices.size() == 1)
        return addDevice(name, device);
      std::string suffix = StringRef(profileName).lower();
      std::ranges::replace_if(suffix, std::not_fn(llvm::isAlnum), '-');
      RETURN_IF_ERROR(
          addDevice(name + '-' + suffix.substr(suffix.starts_with("vp-") ? 3 : 0), device));
    }
    return writer.addBaseline(name, writer.getDevices(),
                              {"The baseline of the profiles above. --profile imports only one."});
  }

  Result<> addCompiledModule(const Result<Module> &module) const {
    if (!module)
      return module.errors();
    ModuleDevices contents{module->getImportedDevices(), {}, {}};
    if (contents.devices.empty())
      return makeFileError(module->path, "this module describes no device that it has code for");
    for (const model::diagnostic &warning : module->diagnoseMissingCode())
      contents.warnings.push_back(warning.message);
    for (NamedImportedDevice &device : contents.devices)
      device.name = sanitizeIdentifier(device.name);
    return addModuleDevices(std::move(contents));
  }

  /// If there are several devices, `name` is their machine. The first gets the module's warnings.
  Result<> addModuleDevices(ModuleDevices module) const {
    MachineEntries machine;
    llvm::StringSet<> keys;
    for (auto &[key, device] : module.devices) {
      while (key.empty() || !keys.insert(key).second)
        key = key.empty() ? "__device_" + std::to_string(machine.size()) : key + '_';
      const std::string alias =
          module.devices.size() == 1 ? name : name + '-' + StringRef(key).ltrim('_').str();
      llvm::append_range(device.warnings, std::exchange(module.warnings, {}));
      RETURN_IF_ERROR(addDevice(alias, device));
      machine.emplace_back(key, model::value::string(alias));
    }
    // Among named devices, IREE's default is the one whose name sorts first.
    const auto firstByName = llvm::min_element(machine, llvm::less_first());
    if (machine.size() > 1)
      writer.addMachine(
          name, keys.contains(module.defaultDevice) ? module.defaultDevice : firstByName->first,
          machine);
    return {};
  }
};

/// Relative paths of response files are resolved against `directory`.
Result<> importArguments(llvm::ArrayRef<CommandArgument> arguments, StringRef directory,
                         StringRef compiler, const std::string &name, ProfileWriter &writer) {
  ASSIGN_OR_RETURN(const auto expanded, expandResponseFiles(arguments, directory));
  ASSIGN_OR_RETURN(const Arguments flags, extractFlags(expanded));
  ASSIGN_OR_RETURN(const std::string program, findCompiler(compiler));
  ASSIGN_OR_RETURN(ModuleDevices module,
                   readFlags(flags, program, writer.getProfiles().get_catalogue()));
  const Importer importer{name, writer, "Imported from " + llvm::join(flags.toWords(), " ")};
  return importer.addModuleDevices(std::move(module));
}

} // namespace

Result<> importFile(const std::string &path, StringRef vulkanProfile, StringRef compiler,
                    const std::string &name, ProfileWriter &writer) {
  const std::string displayName = getDisplayName(path);
  const Importer importer{name, writer,
                          "Imported from " + llvm::sys::path::filename(displayName).str() + '.'};
  // A compiled module may exceed the size limits, and only a small part of it is needed.
  if (StringRef(path).ends_with_insensitive(".vmfb") || hasCompiledModuleHeader(path))
    return importer.addCompiledModule(Module::open(path, writer.getProfiles()));

  ASSIGN_OR_RETURN(const std::string bytes, readInput(path, displayName));
  if (Container::isRecognized(bytes))
    return importer.addCompiledModule(Module::read(
        llvm::MemoryBuffer::getMemBufferCopy(bytes, displayName), writer.getProfiles()));
  ASSIGN_OR_RETURN(const Source rawSource, decodeSource(displayName, bytes));

  const StringRef rawText = StringRef(rawSource->text()).ltrim();
  const bool isRawMLIR = isMLIR(rawText);
  const bool isJSON = !isRawMLIR && (rawText.starts_with("{") || rawText.starts_with("["));
  const Source source = isJSON || isRawMLIR ? rawSource : normalizePastedText(rawSource);
  const StringRef text = source->text();
  if (text.contains("Vulkan Instance Version") || text.contains("VkPhysicalDeviceProperties:\n"))
    return model::diagnostic{
        source, "this is vulkaninfo's text, and import reads its JSON",
        "run `vulkaninfo --json`, or `--json=1` for a second GPU, and import the file "
        "that it writes"};
  // A module takes precedence over the command that printed it, because it has more information.
  const bool isCommand = !isJSON && !text.contains("util.global ") && isCommandLine(source);
  const bool hasMLIR = isRawMLIR || isMLIR(text);
  const bool hasProcFields = !isJSON && !hasMLIR && isProcCPUInfo(source);
  if (isJSON || (!hasMLIR && !isCommand && !hasProcFields && text.contains('{')))
    return importer.addVulkanProfiles(rawSource, vulkanProfile);
  if (!vulkanProfile.empty())
    return makeUsageError("--profile is for Vulkan Profiles JSON");
  if (isCommand) {
    ASSIGN_OR_RETURN(const auto arguments, parseCommandLine(source));
    return importArguments(arguments, llvm::sys::path::parent_path(path), compiler, name, writer);
  }
  if (!hasMLIR)
    return importer.addCPU(source, hasProcFields ? readProcCPUInfo : readIREECPUInfo);
  ASSIGN_OR_RETURN(ModuleDevices module, readTargets(source, writer.getProfiles().get_catalogue()));
  return importer.addModuleDevices(std::move(module));
}

Result<> importFlags(const std::vector<std::string> &words, StringRef compiler,
                     const std::string &name, ProfileWriter &writer) {
  std::vector<CommandArgument> arguments;
  arguments.reserve(words.size());
  for (const std::string &word : words)
    arguments.push_back({word});
  return importArguments(arguments, "", compiler, name, writer);
}

} // namespace mlir::halcfg
