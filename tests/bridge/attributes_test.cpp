// Tests of the attributes' C++ API. Their syntax and the passes are tested with lit.

#include "halcfg/IR/Dialects.h"
#include "halcfg/IR/HALOps.h"
#include "halcfg/Transforms/Passes.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <fstream>

using namespace mlir;
using namespace mlir::halcfg;

namespace {

struct Fixture {
  Fixture() {
    DialectRegistry dialects;
    registerDialects(dialects);
    context.appendDialectRegistry(dialects);
    context.allowUnregisteredDialects();
    context.loadDialect<HALDialect>();
  }

  template <typename AttrT = Attribute> AttrT parse(const Twine &text) {
    auto attr = dyn_cast_if_present<AttrT>(parseAttribute(text.str(), &context));
    REQUIRE(attr);
    return attr;
  }

  OwningOpRef<ModuleOp> parseModule(StringRef text) {
    OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
    REQUIRE(module);
    return module;
  }

  ExecutableTargetAttr parseExecutable(const Twine &body) {
    return parse<ExecutableTargetAttr>("#hal.executable.target<" + body + ">");
  }

  ExecutableObjectAttr parseObject(const Twine &fields) {
    return parse<ExecutableObjectAttr>("#hal.executable.object<{" + fields + "}>");
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
};

/// Lets a string initialize a device global, as an attribute of another dialect would.
struct StringDeviceModel
    : DeviceInitializationAttrInterface::ExternalModel<StringDeviceModel, StringAttr> {
  Value buildDeviceEnumeration(Attribute, Location loc, MatchPatternFn, OpBuilder &builder) const {
    Value count = DevicesCountOp::create(builder, loc, builder.getIndexType());
    return DevicesGetOp::create(builder, loc, builder.getType<DeviceType>(), count);
  }
  void printStatusDescription(Attribute, raw_ostream &os) const { os << "my own"; }
};

} // namespace

TEST_CASE("flags have the runtime's values, and some imply others") {
  CHECK(llvm::to_underlying(MemoryTypeBitfield::HostLocal) == 0x46);
  CHECK(bitEnumContainsAll(MemoryTypeBitfield::DeviceLocal, MemoryTypeBitfield::DeviceVisible));
  CHECK(symbolizeBufferUsageBitfield("TransferSource|TransferTarget") ==
        BufferUsageBitfield::Transfer);
  CHECK(stringifyAccessScopeBitfield(AccessScopeBitfield{0x41}) == "IndirectCommandRead|HostRead");
  CHECK_FALSE(symbolizeMemoryAccessBitfield(0x40));
}

TEST_CASE_FIXTURE(Fixture, "a collective is encoded with one byte per field") {
  CHECK(parse<CollectiveAttr>("#hal.collective<reduce with maximum : bf16>").getEncodedValue() ==
        0x0B0404);
  CHECK(parse<CollectiveAttr>("#hal.collective<recv : ui8>").getEncodedValue() == 0x010007);
}

TEST_CASE_FIXTURE(Fixture, "a layout finds a binding by its ordinal") {
  auto layout = parse<PipelineLayoutAttr>(R"(#hal.pipeline.layout<bindings = [
      #hal.pipeline.binding<uniform_buffer>, #hal.pipeline.binding<storage_buffer, ReadOnly>]>)");
  CHECK(layout.getBinding(0).getType() == DescriptorType::UniformBuffer);
  CHECK(layout.getBinding(APInt(32, 1)).getFlags() == DescriptorFlags::ReadOnly);
  CHECK_FALSE(layout.getBinding(2));
  CHECK_FALSE(layout.getBinding(-1));
}

TEST_CASE_FIXTURE(Fixture, "builders match the parser") {
  CHECK(ExecutableTargetAttr::get(&context, "b", "f") == parseExecutable(R"("b", "f", {})"));
  CHECK(DeviceTargetAttr::get(&context, "d") == parse(R"(#hal.device.target<"d">)"));
  Attribute alias = DeviceAliasAttr::get(&context, "d");
  CHECK(DeviceSelectAttr::get(&context, {alias}) ==
        parse(R"(#hal.device.select<[#hal.device.alias<"d">]> : !hal.device)"));
}

TEST_CASE_FIXTURE(Fixture, "a device target exposes its configuration and executables") {
  auto target = parse<DeviceTargetAttr>(R"(#hal.device.target<"My.GPU", {ordinal = 2}, [
      #hal.executable.target<"b", "ELF-x">, #hal.executable.target<"b", "ELF-x">]>)");
  CHECK(target.getSymbolNameFragment() == "my_gpu_2_");
  CHECK(target.getConfigurationAttr("ordinal") == parse("2"));
  CHECK_FALSE(target.hasConfigurationAttr("other"));
  SetVector<ExecutableTargetAttr> executables;
  target.getExecutableTargets(executables);
  REQUIRE(executables.size() == 1);
  CHECK(executables[0].getSymbolNameFragment() == "elf_x");
}

TEST_CASE_FIXTURE(Fixture, "an alias applies to every target of a select") {
  auto alias = parse<DeviceAliasAttr>(R"(#hal.device.alias<"x"[1], {k = 2}>)");
  CHECK(alias.applyTo(parse(R"(#hal.device.select<[
            #hal.device.target<"a", {j = 0, k = 0}>,
            #hal.device.select<[#hal.device.target<"b">]> : !hal.device,
            #hal.device.ordinal<0> : !hal.device]> : !hal.device)")) ==
        parse(R"(#hal.device.select<[
            #hal.device.target<"a", {j = 0, k = 2, ordinal = 1 : index}>,
            #hal.device.select<[#hal.device.target<"b", {k = 2, ordinal = 1 : index}>]> : !hal.device,
            #hal.device.ordinal<0> : !hal.device]> : !hal.device)"));
}

TEST_CASE_FIXTURE(Fixture, "a generic target has a subset of the specific one's entries") {
  ExecutableTargetAttr specific = parseExecutable(R"("b", "f", {x = 1, y = 2})");
  CHECK(specific.isGenericOf(specific));
  CHECK(parseExecutable(R"("b", "f")").isGenericOf(specific));
  CHECK(parseExecutable(R"("b", "f", {y = 2})").isGenericOf(specific));
  CHECK_FALSE(parseExecutable(R"("b", "f", {y = 3})").isGenericOf(specific));
  CHECK_FALSE(parseExecutable(R"("b", "f", {z = 3})").isGenericOf(specific));
  CHECK_FALSE(parseExecutable(R"("b", "g")").isGenericOf(specific));
  CHECK_FALSE(parseExecutable(R"("c", "f")").isGenericOf(specific));
}

TEST_CASE_FIXTURE(Fixture, "an operation has the nearest enclosing executable target") {
  OwningOpRef<ModuleOp> module = parseModule(R"(
    "test.op"() : () -> ()
    hal.executable @e {
      hal.executable.variant @v target(<"b", "outer">) {
        "test.op"() : () -> ()
        builtin.module attributes {hal.executable.target = #hal.executable.target<"b", "inner">} {
          "test.op"() : () -> ()
        }
      }
    })");
  std::string formats;
  module->walk([&](Operation *op) {
    if (ExecutableTargetAttr target = ExecutableTargetAttr::lookup(op); !op->isRegistered())
      formats += (target ? target.getFormat().str() : "none") + " ";
  });
  CHECK(formats == "none outer inner ");
}

TEST_CASE_FIXTURE(Fixture, "the objects of all generic keys apply, in order") {
  auto objects = parse<ExecutableObjectsAttr>(R"(#hal.executable.objects<{
      #hal.executable.target<"b", "f", {x = 1}> = [#hal.executable.object<{path = "1.o"}>],
      #hal.executable.target<"b", "f", {x = 2}> = [#hal.executable.object<{path = "2.o"}>],
      #hal.executable.target<"b", "f"> = [#hal.executable.object<{path = "all.bc"}>]}>)");
  CHECK_FALSE(objects.getApplicableObjects(parseExecutable(R"("b", "g")")));
  ArrayAttr applicable =
      objects.getApplicableObjects(parseExecutable(R"("b", "f", {x = 2})")).value();
  CHECK(applicable == ArrayAttr::get(&context, {parseObject(R"(path = "2.o")"),
                                                parseObject(R"(path = "all.bc")")}));

  SmallVector<ExecutableObjectAttr> bitcode;
  ExecutableObjectAttr::filterObjects(applicable, {".bc", ".ll"}, bitcode);
  ExecutableObjectAttr::filterObjects(nullptr, {".bc"}, bitcode);
  REQUIRE(bitcode.size() == 1);
  CHECK(bitcode[0] == applicable[1]);
}

TEST_CASE_FIXTURE(Fixture, "an object is read from its data, or else from the first file found") {
  SmallString<128> root;
  REQUIRE_FALSE(llvm::sys::fs::createUniqueDirectory("halcfg", root));
  llvm::scope_exit cleanUp([&] { CHECK_FALSE(llvm::sys::fs::remove_directories(root)); });
  std::string first = (root + "/first").str(), second = (root + "/second").str();
  for (const std::string &directory : {first, second}) {
    REQUIRE_FALSE(llvm::sys::fs::create_directory(directory));
    std::ofstream(directory + "/kernel.o") << llvm::sys::path::filename(directory).str();
  }

  ExecutableObjectAttr relative = parseObject(R"(path = "kernel.o")");
  CHECK(failed(relative.getAbsolutePath()));
  CHECK_FALSE(relative.loadData());
  CHECK(relative.getAbsolutePath({root.c_str(), second}) == second + "/kernel.o");
  CHECK(relative.loadData({first, second}) == "first");
  CHECK(parseObject("path = \"" + second + "/kernel.o\"").loadData({first}) == "second");

  auto loadEmbedded = [&](StringRef data) {
    return parseObject("path = \"kernel.o\", data = " + data).loadData({first});
  };
  CHECK(loadEmbedded("dense<[104, 105]> : vector<2xi8>") == "hi");
  CHECK(loadEmbedded("dense<122> : vector<3xi8>") == "zzz");
  CHECK(loadEmbedded(R"("text")") == "text");
  CHECK_FALSE(loadEmbedded("dense_resource<absent> : vector<2xi8>"));
}

TEST_CASE_FIXTURE(Fixture, "affinities and promises are sets of one device's queues") {
  for (StringRef kind : {"affinity", "promise"}) {
    auto parseAffinity = [&](StringRef body) {
      return parse<AffinityAttr>("#hal.device." + kind + body);
    };
    AffinityAttr low = parseAffinity("<@a, [0, 1]>"), high = parseAffinity("<@a, [1, 63]>"),
                 any = parseAffinity("<@a>");
    CHECK(low.isExecutableWith(any));
    CHECK(low.isExecutableWith(nullptr));
    CHECK_FALSE(any.isExecutableWith(low));
    CHECK_FALSE(low.isExecutableWith(high));
    CHECK_FALSE(low.isExecutableWith(parseAffinity("<@b>")));
    CHECK_FALSE(parseAffinity("<@a, []>").isExecutableWith(parseAffinity("<@b>")));

    CHECK(low.joinOR(high) == parseAffinity("<@a, [0, 1, 63]>"));
    CHECK(low.joinOR(any) == any);
    CHECK(low.joinOR(nullptr) == low);
    CHECK_FALSE(low.joinOR(parseAffinity("<@b>")));

    CHECK(low.joinAND(high) == parseAffinity("<@a, [1]>"));
    CHECK(low.joinAND(nullptr) == low);
    CHECK_FALSE(low.joinAND(parseAffinity("<@a, [2]>")));
    CHECK_FALSE(low.joinAND(parseAffinity("<@b>")));
  }
  CHECK_FALSE(parse<AffinityAttr>("#hal.device.affinity<@a>")
                  .isExecutableWith(parse<AffinityAttr>("#hal.device.promise<@a>")));
}

TEST_CASE_FIXTURE(Fixture, "an optimal affinity is the union of its candidates") {
  auto parseAffinity = [&](StringRef body) {
    return parse<AffinityAttr>("#hal.device.affinity" + body);
  };
  auto getOptimal = [&](ArrayRef<AffinityAttr> candidates) -> AffinityAttr {
    return DeviceOptimalAttr::get(&context, candidates);
  };
  AffinityAttr a = parseAffinity("<@a>"), b = parseAffinity("<@b>"), c = parseAffinity("<@c>"),
               queue = parseAffinity("<@b, [3]>");
  CHECK(queue.isExecutableWith(getOptimal({a, b})));
  CHECK(getOptimal({a, queue}).isExecutableWith(getOptimal({b, a})));
  CHECK_FALSE(getOptimal({a, b}).isExecutableWith(a));
  CHECK(getOptimal({a, b}).joinOR(getOptimal({b, c})) == getOptimal({a, b, c}));
  CHECK(getOptimal({a, b}).joinAND(getOptimal({queue, c})) == getOptimal({queue}));
  CHECK_FALSE(getOptimal({a, b}).joinAND(c));
}

TEST_CASE_FIXTURE(Fixture, "the dialect materializes an index from an integer of any width") {
  OwningOpRef<ModuleOp> module = parseModule("");
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  auto materialize = [&](StringRef value, Type type) {
    return context.getLoadedDialect<HALDialect>()->materializeConstant(builder, parse(value), type,
                                                                       module->getLoc());
  };
  CHECK(materialize("-5 : i32", builder.getIndexType())->getAttr("value") == parse("-5 : index"));
  CHECK(materialize("\"text\"", builder.getType<DeviceType>()) == nullptr);
}

TEST_CASE_FIXTURE(Fixture, "any attribute can implement device initialization") {
  StringAttr::attachInterface<StringDeviceModel>(context);
  OwningOpRef<ModuleOp> module = parseModule(R"(
    util.global @direct = "mine" : !hal.device
    util.global @selected = #hal.device.select<["mine" : !hal.device]> : !hal.device)");
  PassManager passes(&context);
  passes.addPass(createInitializeDevicesPass(*TargetRegistry::load({}, llvm::errs())));
  REQUIRE(succeeded(passes.run(*module)));

  int countOpCount = 0;
  module->walk([&](DevicesCountOp) { ++countOpCount; });
  CHECK(countOpCount == 2);
  std::vector<std::string> messages;
  module->walk([&](util::StatusCheckOkOp op) { messages.push_back(op.getMessage()->str()); });
  CHECK(messages.at(0) == "HAL device `direct` not found or unavailable: my own");
}
