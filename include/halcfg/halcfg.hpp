// The model, except for comparison and fleet planning. docs/api.md describes its use.
#pragma once

#include "halcfg/check.hpp"
#include "halcfg/flags.hpp"
#include "halcfg/impl/plan/variant_plan.hpp"
#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/library.hpp"
#include "halcfg/load.hpp"
#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"
#include "halcfg/to_mlir.hpp"
#include "halcfg/to_toml.hpp"
