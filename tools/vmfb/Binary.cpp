#include "tools/vmfb/Binary.h"

#include "tools/vmfb/FlatBuffer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace mlir::halcfg {

void KernelRequirements::add(const KernelRequirements &other) {
  features.insert(other.features.begin(), other.features.end());
  for (const auto [size, otherSize] : zip_equal(workgroupSize, other.workgroupSize))
    size = std::max(size, otherSize);
  threadCount = std::max(threadCount, other.threadCount);
  workgroupBytes = std::max(workgroupBytes, other.workgroupBytes);
  subgroupSizes.insert(other.subgroupSizes.begin(), other.subgroupSizes.end());
  matrixProducts.insert(other.matrixProducts.begin(), other.matrixProducts.end());
}

template <class ELFType> static Result<Binary> readELFLibrary(StringRef bytes) {
  ASSIGN_OR_RETURN(const object::ELFFile<ELFType> file,
                   toResult(object::ELFFile<ELFType>::create(bytes)));
  const std::map<unsigned, const char *> architectureNames{
      {ELF::EM_X86_64, "x86_64"},
      {ELF::EM_386, "i386"},
      {ELF::EM_AARCH64, "aarch64"},
      {ELF::EM_ARM, "arm"},
      {ELF::EM_RISCV, ELFType::Is64Bits ? "riscv64" : "riscv32"}};
  const auto name = architectureNames.find(file.getHeader().e_machine);
  Binary binary{"llvm-cpu", name == architectureNames.end() ? "" : name->second};

  // The library's header, which starts with its version, is the first of its tables of pointers.
  ASSIGN_OR_RETURN(const auto sections, toResult(file.sections()));
  for (const auto &section : sections)
    if (expectedToOptional(file.getSectionName(section)) == ".data.rel.ro" &&
        bytes.substr(section.sh_offset).size() >= 4)
      binary.versions["cpu_library"] = support::endian::read32le(bytes.begin() + section.sh_offset);
  return binary;
}

static Result<Binary> readCUDA(StringRef bytes) {
  const auto *root = findRoot<layout::Kernels>(bytes);
  if (!root || root->images()->size() == 0)
    return makeError("the FlatBuffer of a CUDA executable is invalid");
  // The image may also be machine code, which has no such line.
  constexpr size_t kHeaderBytes = 1000;
  const StringRef header = getBytes(root->images()->Get(0)->bytes()).take_front(kHeaderBytes);
  const StringRef target = header.split("\n.target ").second;
  Binary binary{"cuda", target.take_while([](char c) { return isAlnum(c) || c == '_'; }).str(),
                KernelRequirements()};
  for (const layout::Kernel *kernel : getTables(root->kernels()))
    binary.requirements->add({.workgroupBytes = kernel->shared_bytes()});
  return binary;
}

/// A code object's notes have its target, as in `amdgcn-amd-amdhsa--gfx942:xnack-`.
static Binary readAMD(StringRef bytes, StringRef containerType) {
  const StringRef rest = bytes.split("-amd-amdhsa-").second.take_front(100).take_while([](char c) {
    return isAlnum(c) || StringRef(":+-").contains(c);
  });
  return {.backend = "rocm",
          .architecture = rest.substr(std::min(rest.find("gfx"), rest.size())).str(),
          .containerType = containerType};
}

static Result<Binary> readVulkan(StringRef bytes) {
  const auto *root = findRoot<layout::Shaders>(bytes);
  if (!root)
    return makeError("the FlatBuffer of a Vulkan executable is invalid");
  Binary binary{"vulkan-spirv", "", KernelRequirements()};
  for (size_t totalBytes = 0; const layout::Shader *shader : getTables(root->shaders())) {
    const StringRef code = getBytes(shader->words());
    totalBytes += code.size();
    const std::optional<KernelRequirements> shaderRequirements =
        totalBytes <= bytes.size() ? readSPIRV(code) : std::nullopt;
    if (!shaderRequirements)
      return makeError("a shader is not SPIR-V");
    binary.requirements->add(*shaderRequirements);
  }
  for (const layout::Pipeline *pipeline : getTables(root->pipelines()))
    binary.requirements->subgroupSizes.insert(pipeline->subgroup_size());
  return binary;
}

/// Returns a binary with an empty `backend` if `bytes` is not a GPU executable.
static Result<Binary> readGPU(StringRef bytes) {
  // From IREE 3.9, a header with the same identifier comes before the FlatBuffer.
  constexpr size_t kHeaderSize = 64;
  const bool hasHeader =
      bytes.size() > kHeaderSize && bytes.take_front(4) == bytes.substr(kHeaderSize + 4, 4);
  bytes = bytes.drop_front(hasHeader ? kHeaderSize : 0);
  const StringRef identifier = bytes.substr(4, 4);
  Result<Binary> binary = identifier == "CDA1"   ? readCUDA(bytes)
                          : identifier == "VKE1" ? readVulkan(bytes)
                          : identifier == "HIP1" ? readAMD(bytes, "hip")
                          : identifier == "AMD1" ? readAMD(bytes, "amdgpu")
                                                 : Binary{identifier == "MTL1"   ? "metal-spirv"
                                                          : identifier == "WGS1" ? "webgpu-spirv"
                                                                                 : ""};
  if (binary)
    binary->versions["gpu_header"] = hasHeader;
  return binary;
}

static Result<Binary> readBinary(StringRef bytes) {
  constexpr size_t kMinBinaryBytes = 64;
  if (bytes.size() < kMinBinaryBytes)
    return Binary();
  if (Container::isRecognized(bytes))
    return Binary{"vmvx"};
  switch (identify_magic(bytes.take_front(1024))) {
  case file_magic::elf_shared_object:
    if (support::endian::read16le(bytes.begin() + offsetof(ELF::Elf64_Ehdr, e_machine)) ==
        ELF::EM_AMDGPU)
      return readAMD(bytes, "hsaco");
    if (reinterpret_cast<uintptr_t>(bytes.data()) % 8)
      return makeError("an ELF library is not aligned to 8 bytes");
    return bytes[ELF::EI_CLASS] == ELF::ELFCLASS64 ? readELFLibrary<object::ELF64LE>(bytes)
                                                   : readELFLibrary<object::ELF32LE>(bytes);
  case file_magic::macho_dynamically_linked_shared_lib:
  case file_magic::pecoff_executable:
  case file_magic::wasm_object:
    return Binary{"llvm-cpu"};
  default:
    return readGPU(bytes);
  }
}

Result<std::vector<Binary>> readBinaries(const Container &container) {
  std::vector<Binary> binaries;
  for (const Container::Segment &segment : container.segments) {
    Result<Binary> binary = readBinary(segment.bytes);
    if (binary && binary->backend.empty())
      continue;
    // An intact segment that cannot be read is a constant that only starts like code.
    RETURN_IF_ERROR(segment.verify());
    if (binary)
      binaries.emplace_back(std::move(*binary)).segment = segment;
  }
  return binaries;
}

} // namespace mlir::halcfg
