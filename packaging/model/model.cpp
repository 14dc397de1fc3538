// The compiled model, for programs that would rather link it than compile it: see
// halcfg/impl/support/mode.hpp.

#define HALCFG_IMPLEMENTATION

#include "halcfg/baseline.hpp"
#include "halcfg/diff.hpp"
#include "halcfg/fits.hpp"
#include "halcfg/fleet.hpp"
#include "halcfg/halcfg.hpp"
#include "halcfg/impl/catalogue/data_file.hpp"
#include "halcfg/shorten.hpp"
