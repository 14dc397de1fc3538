// Reads the output of the GPU vendors' tools.

#include "tools/import/Readers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VersionTuple.h"

#include <cstring>

using llvm::StringRef;

namespace mlir::halcfg {

using model::diagnostic;

/// Returns true if `suffix`, the end of a product name, does not denote another chip. Drivers
/// append their name in parentheses, and data-centre products their board and memory:
/// "A100-SXM4-40GB".
static bool isSameChip(StringRef suffix) {
  static const llvm::Regex board("^([ -][0-9]+gb)?[ -](sxm[0-9]?|pcie)([ -][0-9]+gb)?$");
  return suffix.trim().empty() || suffix.ltrim().starts_with("(") || board.match(suffix);
}

/// Returns the shipped profile whose name is `prefix` followed by consecutive words of `name`.
static std::optional<Product> findProduct(StringRef name, StringRef prefix,
                                          model::library &profiles) {
  constexpr size_t kMaxNameLength = 256, kMaxWordCount = 4;
  const std::string lowerName = name.take_front(kMaxNameLength).lower();
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(lowerName, words, " -()/,");
  llvm::erase_if(words, [](StringRef word) { return word == "tm" || word == "r"; });

  for (size_t count = std::min(kMaxWordCount, words.size()); count > 0; --count) {
    for (size_t first = 0; first + count <= words.size(); ++first) {
      const auto slice = llvm::ArrayRef(words).slice(first, count);
      for (StringRef separator : {"", "-"}) {
        const std::string alias = prefix.str() + llvm::join(slice, separator);
        const model::definition *definition = profiles.find(model::definition::kind::device, alias);
        if (!definition || definition->layer != 0 || definition->is_abstract())
          continue;
        if (const auto device = model::resolve(profiles, alias))
          return Product{*device, isSameChip(slice.back().end())};
      }
    }
  }
  return std::nullopt;
}

std::optional<Product> findProductOrFamily(StringRef name, StringRef prefix,
                                           const model::backend &backend,
                                           model::library &profiles) {
  if (std::optional<Product> product = findProduct(name, prefix, profiles))
    return product;
  for (const model::value &family : backend.detection.products.entries())
    if (model::text::matches_any(family.get_texts(), name))
      if (const auto device = model::resolve(profiles, family.key))
        return Product{*device, /*isExact=*/false};
  return std::nullopt;
}

/// Returns the architecture of the product `name`, or an empty string if it is unknown.
static std::string findArch(StringRef name, StringRef backendName, model::library &profiles) {
  const model::backend *backend = profiles.find_backend(backendName);
  const std::optional<Product> product =
      backend ? findProductOrFamily(name, "", *backend, profiles) : std::nullopt;
  return product && product->device.backend->name == backendName
             ? product->device.get_executable().get_gpu().arch.text
             : "";
}

/// Returns a placeholder, so that the other GPUs keep their indices. `detect` omits it.
static ImportedDevice createUnknownGPU(StringRef name, const std::string &tool) {
  ImportedDevice gpu;
  gpu.set("description", name.str());
  gpu.warnings.push_back(
      "this " + tool +
      " is too old to report the architecture, and no profile matches the product name");
  return gpu;
}

/// Returns a GPU that extends the profile of the product `name`, or else that of `arch`. It extends
/// nothing if neither exists.
static ImportedDevice createGPU(StringRef name, const std::string &arch, StringRef deviceID,
                                model::library &profiles) {
  ImportedDevice gpu;
  if (!name.empty())
    gpu.set("description", name.str());
  const std::optional<Product> product = findProduct(name, "", profiles);
  if (product && product->isExact && product->device.get_id() == deviceID &&
      product->device.get_executable().get_gpu().arch.text == arch)
    gpu.set("extends", product->device.name);
  else if (const auto device = model::resolve(profiles, arch);
           device && device->get_id() == deviceID)
    gpu.set("extends", arch);
  return gpu;
}

/// Makes `gpu` extend the newest profile up to its compute `capability`. PTX runs on later GPUs.
static void extendEarlierGPU(ImportedDevice &gpu, int64_t capability, ReaderContext context) {
  const std::string arch = "sm_" + std::to_string(capability);
  for (; capability > 0; --capability) {
    const std::string parent = "sm_" + std::to_string(capability);
    if (!context.profiles.find(model::definition::kind::device, parent))
      continue;
    gpu.set("extends", parent);
    gpu.set("executable.gpu.wgp.max_workgroup_memory_bytes",
            context.tables.gpu.cudaWorkgroupMemoryBytes);
    gpu.notes.push_back("There is no profile for " + arch +
                        ", which runs the code of earlier GPUs.");
    return;
  }
  gpu.warnings.push_back("IREE cannot use this GPU: " + arch +
                         " is older than any it compiles for");
}

static void limitPTXToDriver(ImportedDevice &gpu, unsigned driverVersion, ReaderContext context) {
  const auto parent = model::resolve(context.profiles, gpu.table["extends"].text);
  if (!parent)
    return;
  model::strings supportedLevels;
  for (const model::value &level : parent->backend->detection.drivers.entries())
    if (level.integer <= driverVersion)
      supportedLevels.push_back('+' + level.key);
  const std::string driverLevel = model::find_highest_level(supportedLevels, "ptx*");
  const std::string parentLevel =
      model::find_highest_level(parent->get_executable().get_gpu().features.get_texts(), "ptx*");
  if (driverLevel.empty() || !model::is_lower_level(driverLevel, parentLevel))
    return;
  gpu.set("executable.gpu.features", std::vector{driverLevel});
  model::strings intrinsics = parent->get_executable().get_gpu().mma.get_texts();
  for (const auto &[pattern, requiredLevel] : context.tables.gpu.intrinsicPTXLevels)
    if (model::is_lower_level(driverLevel, requiredLevel))
      llvm::erase_if(intrinsics,
                     [&](StringRef name) { return model::text::matches(pattern, name); });
  gpu.set("executable.gpu.wgp.mma", intrinsics);
  gpu.notes.push_back("Driver " + std::to_string(driverVersion) + " is too old for " + parentLevel +
                      '.');
}

static ImportedDevice createNvidiaGPU(StringRef name, int64_t capability, StringRef driverVersion,
                                      ReaderContext context) {
  ImportedDevice gpu =
      createGPU(name, "sm_" + std::to_string(capability), "cuda", context.profiles);
  if (!gpu.table["extends"])
    extendEarlierGPU(gpu, capability, context);
  if (llvm::VersionTuple version;
      gpu.table["extends"] && !version.tryParse(driverVersion) && version.getMajor() > 0) {
    gpu.set("driver.version", int64_t{version.getMajor()});
    limitPTXToDriver(gpu, version.getMajor(), context);
  }
  return gpu;
}

/// Reads the columns name, compute_cap if `hasCapability`, driver_version and uuid.
static Result<GPUs> readNvidiaCSV(const Source &source, bool hasCapability, ReaderContext context) {
  GPUs gpus;
  for (const StringRef line : getNonBlankLines(source)) {
    std::vector<std::string_view> fields = model::text::split(line, ',');
    const bool hasTooFewFields = fields.size() < 2;
    fields.resize(4);
    if (!hasCapability)
      fields.emplace(fields.begin() + 1);
    const StringRef name = fields[0], driverVersion = fields[2], uuid = fields[3];
    llvm::VersionTuple version;
    if (hasTooFewFields || gpus.size() == kMaxImportedDeviceCount ||
        (hasCapability && (version.tryParse(fields[1]) || version.getMajor() > 99 ||
                           version.getMinor().value_or(10) > 9)))
      return diagnostic{locateSubstring(source, line),
                        "expected a GPU's name and compute capability"};
    int64_t capability = int64_t{10} * version.getMajor() + version.getMinor().value_or(0);
    const bool isKnown =
        hasCapability ||
        llvm::to_integer(StringRef(findArch(name, "cuda", context.profiles)).substr(3), capability);
    gpus.push_back(isKnown ? createNvidiaGPU(name, capability, driverVersion, context)
                           : createUnknownGPU(name, "nvidia-smi"));
    if (uuid.starts_with("GPU-") && model::text::is_word(uuid, "-"))
      gpus.back().path = uuid;
  }
  return gpus;
}

Result<GPUs> readNvidiaSMI(const Source &source, ReaderContext context) {
  return readNvidiaCSV(source, /*hasCapability=*/true, context);
}

Result<GPUs> readOldNvidiaSMI(const Source &source, ReaderContext context) {
  return readNvidiaCSV(source, /*hasCapability=*/false, context);
}

model::strings parseAMDModes(StringRef modeList) {
  model::strings features;
  for (const StringRef mode : model::text::split(modeList, ':'))
    features.push_back(mode.back() + mode.drop_back().str());
  return features;
}

/// `targetID` is an architecture and its modes: `gfx942:sramecc+:xnack-`.
static ImportedDevice createAMDGPU(StringRef name, StringRef targetID, ReaderContext context) {
  const auto [arch, modeList] = targetID.split(':');
  ImportedDevice gpu = createGPU(name, arch.str(), "hip", context.profiles);
  if (!gpu.table["extends"]) {
    const bool isRDNA = arch.size() == std::strlen("gfx1010");
    std::optional<std::string> generation;
    for (const auto &[prefix, profile] : context.tables.gpu.amdGenerations)
      if (isRDNA && arch.starts_with(prefix))
        generation = profile;
    gpu.set("extends", generation.value_or("hip"));
    gpu.set("executable.gpu.arch", arch.str());
    gpu.set("executable.gpu.wgp.subgroup_size_choices",
            isRDNA ? std::vector<int64_t>{32, 64} : std::vector<int64_t>{64});
    if (!generation)
      gpu.set("executable.gpu.wgp.dot", model::strings());
    gpu.notes.push_back("There is no HIP profile for " + arch.str() +
                        ", so it has the features of its generation.");
  }
  gpu.set("executable.gpu.features", parseAMDModes(modeList));
  return gpu;
}

Result<GPUs> readROCmInfo(const Source &source, ReaderContext context) {
  struct Agent {
    StringRef product, targetID;
  };
  std::vector<Agent> agents;
  for (const StringRef line : getNonBlankLines(source)) {
    const StringRef field = line.split(':').first;
    StringRef text = line.split(':').second.trim();
    if (line.starts_with("Agent "))
      agents.emplace_back();
    else if (!agents.empty() && field == "Marketing Name")
      agents.back().product = text;
    // An agent's name is its architecture. The name of its ISA adds the modes, unless it is
    // generic.
    text.consume_front("amdgcn-amd-amdhsa--");
    if (!agents.empty() && field == "Name" && text.starts_with("gfx") && !text.contains("generic"))
      agents.back().targetID = text;
  }
  if (agents.empty() || agents.size() > kMaxImportedDeviceCount)
    return diagnostic{source, "expected 1 to " + std::to_string(kMaxImportedDeviceCount) +
                                  " agents, not " + std::to_string(agents.size())};
  GPUs gpus;
  for (const Agent &agent : agents)
    if (!agent.targetID.empty())
      gpus.push_back(createAMDGPU(agent.product, agent.targetID, context));
  return gpus;
}

Result<GPUs> readAMDSMI(const Source &source, ReaderContext context) {
  ASSIGN_OR_RETURN(const llvm::json::Value root, parseJSON(source));
  // Newer releases wrap the list in an object.
  const llvm::json::Object *wrapper = root.getAsObject();
  const llvm::json::Array *list = wrapper ? wrapper->getArray("gpu_data") : root.getAsArray();
  if (!list || list->size() > kMaxImportedDeviceCount)
    return diagnostic{source, "expected a list of GPUs"};
  GPUs gpus;
  for (const llvm::json::Value &gpu : *list) {
    const llvm::json::Object *asic =
        gpu.getAsObject() ? gpu.getAsObject()->getObject("asic") : nullptr;
    if (!asic)
      return diagnostic{source, R"(expected an "asic" object for each GPU)"};
    const StringRef name = asic->getString("market_name").value_or("");
    std::string arch = asic->getString("target_graphics_version").value_or("").str();
    if (!arch.starts_with("gfx"))
      arch = findArch(name, "rocm", context.profiles);
    gpus.push_back(arch.empty() ? createUnknownGPU(name, "amd-smi")
                                : createAMDGPU(name, arch, context));
  }
  return gpus;
}

} // namespace mlir::halcfg
