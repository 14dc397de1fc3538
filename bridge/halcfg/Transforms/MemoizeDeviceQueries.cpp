#include "halcfg/Transforms/DeviceOrigins.h"
#include "halcfg/Transforms/PassDetail.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_MEMOIZEDEVICEQUERIESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// Queries of one device are equivalent if they have the same category, key, default and type.
using QueryKey = std::tuple<StringAttr, StringAttr, Attribute, Type>;

/// The queries of one device, grouped, in order of first appearance.
using QueryGroups = llvm::MapVector<QueryKey, SmallVector<DeviceQueryOp, 1>>;

llvm::MapVector<util::GlobalOp, QueryGroups> findQueries(ModuleOp module,
                                                         const SymbolTable &symbols) {
  DeviceOrigins origins(module, symbols);
  llvm::MapVector<util::GlobalOp, QueryGroups> devices;
  for (auto function : module.getOps<FunctionOpInterface>())
    function.walk([&](DeviceQueryOp query) {
      if (util::GlobalOp device = origins.getGlobal(query.getDevice())) {
        QueryKey key(query.getCategoryAttr(), query.getKeyAttr(), query.getDefaultValueAttr(),
                     query.getValue().getType());
        devices[device][key].push_back(query);
      }
    });
  return devices;
}

/// Returns a name such as `__gpu_query_0_hal_device_id_vulkan`.
std::string getGlobalName(util::GlobalOp device, size_t index, DeviceQueryOp query) {
  StringRef name = device.getSymName();
  return ((name.starts_with("__") ? "" : "__") + name + "_query_" + Twine(index) + "_" +
          sanitizeSymbolName(query.getCategory()) + "_" + sanitizeSymbolName(query.getKey()))
      .str();
}

/// Inserts two globals for each group after `device`, with an initializer that fills them, and
/// replaces the queries with loads.
void memoizeQueries(util::GlobalOp device, QueryGroups &groups, SymbolTable &symbols) {
  OpBuilder builder(device.getContext());
  builder.setInsertionPointAfter(device);
  auto initializer = util::InitializerOp::create(builder, device.getLoc());
  auto body = OpBuilder::atBlockEnd(initializer.addEntryBlock());
  Value loadedDevice =
      util::GlobalLoadOp::create(body, device.getLoc(), device.getType(), device.getSymName());

  auto storeInNewGlobal = [&](Value value, const Twine &name) {
    builder.setInsertionPoint(initializer);
    auto global = util::GlobalOp::create(builder, value.getLoc(), builder.getStringAttr(name),
                                         value.getType());
    auto uniqueName = FlatSymbolRefAttr::get(symbols.insert(global));
    util::GlobalStoreOp::create(body, value.getLoc(), value, uniqueName);
    return uniqueName;
  };

  for (auto [index, queries] : llvm::enumerate(llvm::make_second_range(groups))) {
    DeviceQueryOp first = queries.front();
    auto hoistedQuery = DeviceQueryOp::create(body, first.getLoc(), first->getResultTypes(),
                                              loadedDevice, first.getProperties());
    std::string name = getGlobalName(device, index, first);
    std::array globalNames{storeInNewGlobal(hoistedQuery.getOk(), name + "_ok"),
                           storeInNewGlobal(hoistedQuery.getValue(), name)};

    for (DeviceQueryOp query : queries) {
      builder.setInsertionPoint(query);
      for (auto [result, globalName] : llvm::zip_equal(query->getResults(), globalNames))
        result.replaceAllUsesWith(
            util::GlobalLoadOp::create(builder, query.getLoc(), result.getType(), globalName));
      query.erase();
    }
  }
  util::ReturnOp::create(body, device.getLoc());
}

struct MemoizeDeviceQueriesPass : impl::MemoizeDeviceQueriesPassBase<MemoizeDeviceQueriesPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    auto devices = findQueries(getOperation(), symbols);
    for (auto &[device, groups] : devices)
      memoizeQueries(device, groups, symbols);
    if (devices.empty())
      markAllAnalysesPreserved();
  }
};

} // namespace

} // namespace mlir::halcfg
