// Writes configs/cpu-facts/ from the linked LLVM. `./dev cpu-facts` runs it, and
// halcfg/impl/catalogue/cpu_database.hpp describes the format.

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/RISCVTargetParser.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <map>

using namespace llvm;
using Names = std::vector<std::string>;

static void printLine(raw_ostream &os, StringRef kind, StringRef name, const Names &names) {
  os << kind << ' ' << name;
  for (const std::string &item : names)
    os << (item.empty() ? "" : " ") << item;
  os << '\n';
}

static Names listCPUs(const Triple &triple, const MCSubtargetInfo &info) {
  SmallVector<StringRef> names;
  if (triple.isX86())
    X86::fillValidCPUArchList(names, /*Only64Bit=*/triple.isArch64Bit());
  else if (triple.isAArch64())
    AArch64::fillValidCPUArchList(names);
  else if (triple.isRISCV())
    RISCV::fillValidCPUArchList(names, triple.isArch64Bit());
  else
    for (const SubtargetSubTypeKV &cpu : info.getAllProcessorDescriptions())
      names.push_back(cpu.Key);
  names.push_back("generic");
  sort(names);
  return {names.begin(), unique(names)};
}

static Names listFeatures(const FeatureBitset &bits, const MCSubtargetInfo &info) {
  Names names;
  for (const SubtargetFeatureKV &feature : info.getAllProcessorFeatures())
    if (bits.test(feature.Value))
      names.emplace_back(feature.Key);
  return names;
}

/// Returns the features of `cpu`. It calls the same LLVM functions as IREE, to get the same order.
static Names getFeatures(const Triple &triple, StringRef cpu, const MCSubtargetInfo &info) {
  Names names;
  if (cpu.starts_with("generic"))
    return names;
  if (triple.isX86()) {
    SmallVector<StringRef> directFeatures;
    X86::getFeaturesForCPU(cpu, directFeatures);
    StringMap<bool> featureClosure;
    for (StringRef feature : directFeatures) {
      featureClosure[feature] = true;
      X86::updateImpliedFeatures(feature, /*Enabled=*/true, featureClosure);
    }
    names.assign(featureClosure.keys().begin(), featureClosure.keys().end());
    sort(names);
  } else if (triple.isAArch64()) {
    AArch64::ExtensionSet extensions;
    extensions.addCPUDefaults(*AArch64::parseCpu(cpu));
    extensions.toLLVMFeatureList(names);
    for (std::string &name : names)
      name.erase(0, 1); // Each has a plus sign.
  } else if (triple.isRISCV()) {
    SmallVector<std::string> directFeatures;
    RISCV::getFeaturesForCPU(cpu, directFeatures);
    names.assign(directFeatures.begin(), directFeatures.end());
  } else { // IREE has no list for these.
    const auto isCPU = [&](const SubtargetSubTypeKV &entry) { return entry.Key == cpu; };
    names = listFeatures(find_if(info.getAllProcessorDescriptions(), isCPU)->Implies.getAsBitset(),
                         info);
  }
  return names;
}

static Names getImpliedFeatures(const SubtargetFeatureKV &feature, const MCSubtargetInfo &info) {
  FeatureBitset implied = feature.Implies.getAsBitset();
  for (FeatureBitset previous; implied != previous;) {
    previous = implied;
    for (const SubtargetFeatureKV &other : info.getAllProcessorFeatures())
      if (implied.test(other.Value))
        implied |= other.Implies.getAsBitset();
  }
  return listFeatures(implied, info);
}

/// Returns the spellings of `architecture` in a triple. LLVM cannot enumerate them, so this parses
/// the likely candidates.
static Names listSpellings(StringRef architecture) {
  Names names;
  for (StringRef name : split("x86_64 x86_64h amd64 i386 i486 i586 i686 i786 i886 i986 aarch64 "
                              "arm64 arm64e arm64ec riscv32 riscv64 wasm32 wasm64 xscale",
                              ' '))
    names.emplace_back(name);
  for (int version = 40; version < 100; ++version)
    for (StringRef suffix :
         split(" a e em hl j k kz l m m.base m.main r s sm t t2 te tej ve z zk", ' '))
      names.push_back(formatv("armv{0}{1}{2}", version / 10,
                              version % 10 ? "." + utostr(version % 10) : "", suffix));
  std::erase_if(names, [&](const std::string &name) {
    const Triple triple(name);
    if (triple.isARM() || triple.isThumb()) // LLVM counts armv6m as thumb.
      return architecture != "arm" || triple.getSubArch() == Triple::NoSubArch;
    return Triple::getArchTypeName(triple.getArch()) != architecture;
  });
  return names;
}

/// Returns the names for one component of a triple: `names`, which LLVM parses but never prints,
/// then its canonical names.
template <class Kind>
static Names listComponentNames(Names names, StringRef (*getName)(Kind), Kind last) {
  for (int kind = 1; kind <= last; ++kind)
    names.emplace_back(getName(static_cast<Kind>(kind)));
  return names;
}

/// The components that determine a data layout. The first value of each is its default.
enum Component { Spelling, System, Environment, Suffix, ABI };
static constexpr const char *kComponentNames[] = {"spelling", "system", "environment", "suffix",
                                                  "abi"};
using Components = std::array<Names, std::size(kComponentNames)>;
/// An index into the values of each component.
using Combination = std::array<size_t, std::size(kComponentNames)>;

/// Returns the Cartesian product of `components`, with the first component varying fastest.
static std::vector<Combination> listCombinations(const Components &components) {
  std::vector<Combination> combinations(1);
  for (size_t component = 0; component < components.size(); ++component)
    for (size_t i = 0, count = combinations.size(); i < count * (components[component].size() - 1);
         ++i)
      combinations.emplace_back(Combination(combinations[i % count]))[component] = i / count + 1;
  return combinations;
}

static std::string describeLayout(const Components &components, const Combination &combination) {
  const auto getName = [&](size_t component) -> StringRef {
    return components[component][combination[component]];
  };
  std::string text = formatv("{0}-unknown-{1}", getName(Spelling),
                             getName(System).empty() ? "unknown" : getName(System));
  for (const StringRef trailingName : {getName(Environment), getName(Suffix)})
    text += trailingName.empty() ? "" : '-' + trailingName.str();
  const Triple triple(Triple::normalize(text));
  return formatv("{0} {1}",
                 triple.isOSBinFormatELF()     ? "elf"
                 : triple.isOSBinFormatCOFF()  ? "dll"
                 : triple.isOSBinFormatMachO() ? "dylib"
                 : triple.isOSBinFormatWasm()  ? "wasm"
                                               : "other",
                 triple.computeDataLayout(getName(ABI)));
}

/// Prints the `layout` rules. The last rule that matches a triple gives LLVM's layout for it.
static void printLayouts(raw_ostream &os, const Components &components) {
  // Values that give the same layout in every combination share their rules.
  std::array<std::vector<hash_code>, std::size(kComponentNames)> layoutHashes;
  for (size_t component = 0; component < components.size(); ++component)
    layoutHashes[component].resize(components[component].size(), 0);
  for (const Combination &combination : listCombinations(components)) {
    const hash_code layout = hash_value(describeLayout(components, combination));
    for (auto [hashes, index] : zip(layoutHashes, combination))
      hashes[index] = hash_combine(hashes[index], layout);
  }
  Components representatives, groups;
  for (size_t component = 0; component < components.size(); ++component) {
    std::map<size_t, size_t> groupIndices;
    for (auto [name, hash] : zip(components[component], layoutHashes[component])) {
      const auto [groupIndex, isNew] = groupIndices.try_emplace(hash, groupIndices.size());
      if (isNew) {
        representatives[component].push_back(name);
        groups[component].push_back(name);
      } else {
        groups[component][groupIndex->second] += ',' + name;
      }
    }
  }

  // A rule names only non-default components, and is printed only if more general rules are wrong.
  std::vector<Combination> combinations = listCombinations(representatives), rules;
  std::ranges::sort(combinations, {}, [](const Combination &combination) {
    return std::pair(-count(combination, 0), combination);
  });
  for (const Combination &combination : combinations) {
    const auto generalRule = find_if(reverse(rules), [&](const Combination &rule) {
      return std::ranges::equal(rule, combination,
                                [](size_t a, size_t b) { return a == 0 || a == b; });
    });
    const std::string layout = describeLayout(representatives, combination);
    if (generalRule != rules.rend() && describeLayout(representatives, *generalRule) == layout)
      continue;
    rules.push_back(combination);
    os << "layout " << layout;
    for (auto [name, group, index] : zip(kComponentNames, groups, combination))
      if (index != 0)
        os << ' ' << name << '=' << group[index];
    os << '\n';
  }
}

static void printArchitecture(raw_ostream &os, const Triple &triple, Components components) {
  // LLVM does not validate that an ABI belongs to the architecture.
  components[ABI] = triple.isRISCV() ? Names{"", triple.isArch64Bit() ? "lp64e" : "ilp32e"}
                    : triple.isARM() ? Names{"", "aapcs16", "apcs-gnu"}
                                     : Names{""};
  printLayouts(os, components);
  std::string error;
  const std::unique_ptr<MCSubtargetInfo> info(
      TargetRegistry::lookupTarget(triple, error)->createMCSubtargetInfo(triple, "", ""));
  for (const std::string &cpu : listCPUs(triple, *info))
    printLine(os, "cpu", cpu, getFeatures(triple, cpu, *info));
  for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures())
    printLine(os, "feature", feature.Key, getImpliedFeatures(feature, *info));
}

int main(int argc, char **argv) {
  const ExitOnError exitOnError("cpu-facts: ");
  if (argc != 2)
    exitOnError(createStringError("expected one argument, the output directory"));
  for (void (*initialize)() :
       {LLVMInitializeAArch64TargetInfo, LLVMInitializeAArch64TargetMC, LLVMInitializeARMTargetInfo,
        LLVMInitializeARMTargetMC, LLVMInitializeRISCVTargetInfo, LLVMInitializeRISCVTargetMC,
        LLVMInitializeWebAssemblyTargetInfo, LLVMInitializeWebAssemblyTargetMC,
        LLVMInitializeX86TargetInfo, LLVMInitializeX86TargetMC})
    initialize();
  const auto writeFile = [&](StringRef name, function_ref<void(raw_ostream &)> print) {
    exitOnError(writeToOutput(formatv("{0}/{1}.txt", argv[1], name).str(), [&](raw_ostream &os) {
      os << "# Generated from LLVM " << LLVM_VERSION_MAJOR
         << " by `./dev cpu-facts`. Do not edit.\n";
      print(os);
      return Error::success();
    }));
  };

  const Names systems = listComponentNames({"", "cygwin", "macos", "mingw", "visionos", "win32"},
                                           Triple::getOSTypeName, Triple::LastOSType);
  const Names environments =
      listComponentNames({""}, Triple::getEnvironmentTypeName, Triple::LastEnvironmentType);
  const Names suffixes{"", "coff", "elf", "macho"};
  const Names architectures{"aarch64", "arm",    "i386",   "riscv32",
                            "riscv64", "wasm32", "wasm64", "x86_64"};
  writeFile("triples", [&](raw_ostream &os) {
    printLine(os, "part", "system", systems);
    printLine(os, "part", "environment", environments);
    printLine(os, "part", "suffix", suffixes);
    for (const std::string &name : architectures)
      printLine(os, "starts", name, listSpellings(name));
  });
  for (const std::string &name : architectures)
    writeFile(name, [&](raw_ostream &os) {
      printArchitecture(os, Triple(name), {listSpellings(name), systems, environments, suffixes});
    });
}
