#include "halcfg/IR/HALOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::halcfg;

/// The one key of a device's configuration that the compiler reads.
static constexpr StringLiteral kOrdinalKey = "ordinal";

static LogicalResult verifyOrdinal(function_ref<InFlightDiagnostic()> emitError, int64_t ordinal) {
  if (ordinal < 0)
    return emitError() << "a device ordinal cannot be negative, but is " << ordinal;
  return success();
}

static LogicalResult verifyConfiguration(function_ref<InFlightDiagnostic()> emitError,
                                         DictionaryAttr configuration) {
  Attribute ordinal = configuration ? configuration.get(kOrdinalKey) : nullptr;
  if (!ordinal)
    return success();
  auto integer = dyn_cast<IntegerAttr>(ordinal);
  if (!integer || isa<BoolAttr>(ordinal) || !integer.getValue().isSignedIntN(64))
    return emitError() << "a device ordinal must be a 64-bit integer, but is " << ordinal;
  return verifyOrdinal(emitError, integer.getValue().getSExtValue());
}

void mlir::halcfg::forEachAlternative(Attribute device, function_ref<void(Attribute)> visit) {
  auto select = dyn_cast<DeviceSelectAttr>(device);
  if (!select)
    return visit(device);
  for (Attribute alternative : select.getDevices())
    forEachAlternative(alternative, visit);
}

//===----------------------------------------------------------------------===//
// #hal.device.alias
//===----------------------------------------------------------------------===//

LogicalResult DeviceAliasAttr::verify(function_ref<InFlightDiagnostic()> emitError, StringAttr,
                                      std::optional<int64_t> ordinal,
                                      DictionaryAttr configuration) {
  if (failed(verifyOrdinal(emitError, ordinal.value_or(0))))
    return failure();
  return verifyConfiguration(emitError, configuration);
}

Attribute DeviceAliasAttr::applyTo(Attribute device) const {
  if (!getOrdinal() && !getConfiguration())
    return device;
  MLIRContext *context = getContext();
  if (auto select = dyn_cast<DeviceSelectAttr>(device))
    return DeviceSelectAttr::get(
        context, llvm::map_to_vector(select.getDevices(),
                                     [&](Attribute alternative) { return applyTo(alternative); }));
  auto target = dyn_cast<DeviceTargetAttr>(device);
  if (!target)
    return device;

  NamedAttrList configuration(target.getConfiguration());
  if (getConfiguration())
    for (NamedAttribute entry : getConfiguration())
      configuration.set(entry.getName(), entry.getValue());
  if (getOrdinal())
    configuration.set(kOrdinalKey, IntegerAttr::get(IndexType::get(context), *getOrdinal()));
  return DeviceTargetAttr::get(context, target.getDeviceID(), configuration.getDictionary(context),
                               target.getExecutableTargets());
}

//===----------------------------------------------------------------------===//
// #hal.device.target
//===----------------------------------------------------------------------===//

/// `<"id" (, {configuration})? (, [executable, ...])?>`
Attribute DeviceTargetAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  StringAttr id;
  if (parser.parseLess() || parser.parseAttribute(id))
    return {};

  DictionaryAttr configuration;
  bool hasExecutables = false;
  if (succeeded(parser.parseOptionalComma())) {
    hasExecutables = succeeded(parser.parseOptionalLSquare());
    if (!hasExecutables) {
      if (parser.parseAttribute(configuration))
        return {};
      hasExecutables = succeeded(parser.parseOptionalComma());
      if (hasExecutables && parser.parseLSquare())
        return {};
    }
  }

  SmallVector<ExecutableTargetAttr> executables;
  auto parseExecutable = [&] { return parser.parseAttribute(executables.emplace_back()); };
  if (hasExecutables && (parser.parseCommaSeparatedList(parseExecutable) || parser.parseRSquare()))
    return {};
  if (parser.parseGreater())
    return {};
  return parser.getChecked<DeviceTargetAttr>(loc, parser.getContext(), id, configuration,
                                             ArrayRef(executables));
}

void DeviceTargetAttr::print(AsmPrinter &printer) const {
  printer << '<' << getDeviceID();
  if (!getConfiguration().empty())
    printer << ", " << getConfiguration();
  if (!getExecutableTargets().empty())
    printer << ", [" << getExecutableTargets() << ']';
  printer << '>';
}

LogicalResult DeviceTargetAttr::verify(function_ref<InFlightDiagnostic()> emitError, StringAttr,
                                       DictionaryAttr configuration,
                                       ArrayRef<ExecutableTargetAttr>) {
  return verifyConfiguration(emitError, configuration);
}

std::optional<int64_t> DeviceTargetAttr::getOrdinal() const {
  if (auto ordinal = getConfiguration().getAs<IntegerAttr>(kOrdinalKey))
    return ordinal.getValue().getSExtValue();
  return std::nullopt;
}

std::string DeviceTargetAttr::getSymbolNameFragment() const {
  std::string name = sanitizeSymbolName(getDeviceID().getValue().lower());
  // The last `_` separates the ordinal from the suffix that makes a name unique.
  if (std::optional<int64_t> ordinal = getOrdinal())
    name += "_" + std::to_string(*ordinal) + "_";
  return name;
}

void DeviceTargetAttr::getExecutableTargets(SetVector<ExecutableTargetAttr> &targets) const {
  targets.insert_range(getExecutableTargets());
}

/// Builds an `i1` query that is false on a device that does not know the key.
static Value buildBoolQuery(Location loc, Value device, StringRef category, StringRef key,
                            OpBuilder &builder) {
  Type i1 = builder.getI1Type();
  return DeviceQueryOp::create(builder, loc, i1, i1, device, category, key,
                               cast<TypedAttr>(builder.getBoolAttr(false)))
      .getValue();
}

/// Builds `condition ? buildThen() : buildElse()`, of which only one side runs.
static Value buildIf(Location loc, Value condition, Type type, function_ref<Value()> buildThen,
                     function_ref<Value()> buildElse, OpBuilder &builder) {
  auto ifOp = scf::IfOp::create(builder, loc, type, condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(ifOp.thenBlock());
  scf::YieldOp::create(builder, loc, buildThen());
  builder.setInsertionPointToEnd(ifOp.elseBlock());
  scf::YieldOp::create(builder, loc, buildElse());
  return ifOp.getResult(0);
}

Value DeviceTargetAttr::buildExecutableFormatMatch(Location loc, Value device,
                                                   ArrayRef<ExecutableTargetAttr> executables,
                                                   OpBuilder &builder) {
  Value anyMatches;
  for (ExecutableTargetAttr executable : executables) {
    Value isSupported =
        buildBoolQuery(loc, device, "hal.executable.format", executable.getFormat(), builder);
    anyMatches =
        anyMatches ? arith::OrIOp::create(builder, loc, anyMatches, isSupported) : isSupported;
  }
  return anyMatches ? anyMatches
                    : arith::ConstantOp::create(builder, loc, builder.getBoolAttr(true));
}

Value DeviceTargetAttr::buildDeviceIDAndExecutableFormatsMatch(
    Location loc, Value device, StringRef pattern, ArrayRef<ExecutableTargetAttr> executables,
    OpBuilder &builder) {
  Value hasID = buildBoolQuery(loc, device, "hal.device.id", pattern, builder);
  if (executables.empty())
    return hasID;
  return buildIf(
      loc, hasID, hasID.getType(),
      [&] { return buildExecutableFormatMatch(loc, device, executables, builder); },
      [&] { return arith::ConstantOp::create(builder, loc, builder.getBoolAttr(false)); }, builder);
}

/// Builds:
///
///     for (index = 0, matchCount = 0, found = null; !found && index < count; ++index)
///       if (matches(devices[index]) && matchCount++ == ordinal)
///         found = devices[index];
Value DeviceTargetAttr::buildDeviceEnumeration(Location loc, MatchPatternFn getMatchPattern,
                                               OpBuilder &builder) const {
  enum { Index, MatchCount, Found };
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  Value null = util::NullOp::create(builder, loc, getType());
  Value ordinal = getOrdinal() ? arith::ConstantIndexOp::create(builder, loc, *getOrdinal()) : zero;
  Value count = DevicesCountOp::create(builder, loc, builder.getIndexType());

  auto buildCondition = [&](OpBuilder &b, Location, ValueRange state) {
    Value isMissing = util::CmpEQOp::create(b, loc, state[Found], null);
    Value hasMore = arith::CmpIOp::create(b, loc, arith::CmpIPredicate::slt, state[Index], count);
    scf::ConditionOp::create(b, loc, arith::AndIOp::create(b, loc, isMissing, hasMore), state);
  };
  auto buildStep = [&](OpBuilder &b, Location, ValueRange state) {
    Value device = DevicesGetOp::create(b, loc, null.getType(), state[Index]);
    Value matches = buildDeviceIDAndExecutableFormatsMatch(
        loc, device, getMatchPattern(getDeviceID()), getExecutableTargets(), b);
    Value hasOrdinal =
        arith::CmpIOp::create(b, loc, arith::CmpIPredicate::eq, state[MatchCount], ordinal);
    Value increment = arith::SelectOp::create(b, loc, matches, one, zero);
    Value matchCount = arith::AddIOp::create(b, loc, state[MatchCount], increment);
    Value isSelected = arith::AndIOp::create(b, loc, matches, hasOrdinal);
    Value found = arith::SelectOp::create(b, loc, isSelected, device, null);
    Value index = arith::AddIOp::create(b, loc, state[Index], one);
    scf::YieldOp::create(b, loc, ValueRange{index, matchCount, found});
  };
  SmallVector<Value, 3> initialState{zero, zero, null};
  return scf::WhileOp::create(builder, loc, ValueRange(initialState).getTypes(), initialState,
                              buildCondition, buildStep)
      .getResult(Found);
}

//===----------------------------------------------------------------------===//
// #hal.device.ordinal and #hal.device.fallback
//===----------------------------------------------------------------------===//

LogicalResult DeviceOrdinalAttr::verify(function_ref<InFlightDiagnostic()> emitError, Type,
                                        int64_t ordinal) {
  return verifyOrdinal(emitError, ordinal);
}

Value DeviceOrdinalAttr::buildDeviceEnumeration(Location loc, MatchPatternFn,
                                                OpBuilder &builder) const {
  Value index = arith::ConstantIndexOp::create(builder, loc, getOrdinal());
  return DevicesGetOp::create(builder, loc, builder.getType<DeviceType>(), index);
}

Value DeviceFallbackAttr::buildDeviceEnumeration(Location loc, MatchPatternFn,
                                                 OpBuilder &builder) const {
  return util::GlobalLoadOp::create(builder, loc, builder.getType<DeviceType>(), getName());
}

//===----------------------------------------------------------------------===//
// #hal.device.select
//===----------------------------------------------------------------------===//

static size_t countAlternatives(ArrayAttr devices) {
  size_t count = devices.size();
  for (Attribute device : devices)
    if (auto nested = dyn_cast<DeviceSelectAttr>(device))
      count += countAlternatives(nested.getDevices());
  return count;
}

LogicalResult DeviceSelectAttr::verify(function_ref<InFlightDiagnostic()> emitError, Type,
                                       ArrayAttr devices) {
  if (devices.empty())
    return emitError() << "must have at least one device to select";
  for (Attribute device : devices)
    if (!isa<DeviceAliasAttr, DeviceInitializationAttrInterface>(device))
      return emitError() << "can only select between aliases and attributes that initialize a "
                            "device (target, ordinal, fallback, select), not "
                         << device;
  if (size_t count = countAlternatives(devices); count > kMaxAlternatives)
    return emitError() << "can have at most " << kMaxAlternatives
                       << " alternatives, nested ones included, but has " << count;
  return success();
}

Attribute DeviceSelectAttr::getOrUnwrap(Location loc, ArrayRef<Attribute> devices) {
  if (devices.size() == 1)
    return devices.front();
  return getChecked([&] { return emitError(loc); }, loc.getContext(), devices);
}

/// Builds the first of `devices` that is not `null`, with short-circuit evaluation.
static Value buildFirstFound(Location loc, ArrayRef<Attribute> devices, Value null,
                             MatchPatternFn getMatchPattern, OpBuilder &builder) {
  Value first = cast<DeviceInitializationAttrInterface>(devices.front())
                    .buildDeviceEnumeration(loc, getMatchPattern, builder);
  if (devices.size() == 1)
    return first;
  return buildIf(
      loc, util::CmpEQOp::create(builder, loc, first, null), null.getType(),
      [&] { return buildFirstFound(loc, devices.drop_front(), null, getMatchPattern, builder); },
      [&] { return first; }, builder);
}

/// Aliases must have been resolved.
Value DeviceSelectAttr::buildDeviceEnumeration(Location loc, MatchPatternFn getMatchPattern,
                                               OpBuilder &builder) const {
  Value null = util::NullOp::create(builder, loc, builder.getType<DeviceType>());
  return buildFirstFound(loc, getDevices().getValue(), null, getMatchPattern, builder);
}
