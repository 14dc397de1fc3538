// RUN: %opt --verify-diagnostics %s

// expected-error@below {{unknown HAL attribute: match.always}}
module attributes {test.a = #hal.match.always} {}

// -----

// expected-error@below {{unknown HAL type: gadget}}
module attributes {test.a = !hal.gadget} {}

// -----

// expected-error@below {{unknown util attribute: gadget}}
module attributes {test.a = #util.gadget} {}

// -----

// expected-error@below {{unknown util type: gadget}}
module attributes {test.a = !util.gadget} {}

// -----

// expected-error@below {{a device ordinal cannot be negative, but is -1}}
module attributes {test.a = #hal.device.alias<"a"[-1]>} {}

// -----

// expected-error@below {{a device ordinal cannot be negative, but is -2}}
module attributes {test.a = #hal.device.ordinal<-2> : !hal.device} {}

// -----

// expected-error@below {{a device ordinal cannot be negative, but is -3}}
module attributes {test.a = #hal.device.target<"a", {ordinal = -3}>} {}

// -----

// expected-error@below {{a device ordinal must be a 64-bit integer, but is "1"}}
module attributes {test.a = #hal.device.target<"a", {ordinal = "1"}>} {}

// -----

// expected-error@below {{a device ordinal must be a 64-bit integer, but is true}}
module attributes {test.a = #hal.device.alias<"a", {ordinal = true}>} {}

// -----

// expected-error@below {{expected attribute value}}
module attributes {test.a = #hal.device.target<"a", []>} {}

// -----

// expected-error@below {{must have at least one device}}
module attributes {test.a = #hal.device.select<[]> : !hal.device} {}

// -----

// expected-error@below {{can only select between}}
module attributes {test.a = #hal.device.select<[#hal.device.affinity<@a>]> : !hal.device} {}

// -----

#one = #hal.device.ordinal<0> : !hal.device
#s4 = #hal.device.select<[#one, #one, #one, #one]> : !hal.device
#s20 = #hal.device.select<[#s4, #s4, #s4, #s4]> : !hal.device
#s84 = #hal.device.select<[#s20, #s20, #s20, #s20]> : !hal.device
// expected-error@below {{can have at most 256 alternatives, nested ones included, but has 340}}
#s340 = #hal.device.select<[#s84, #s84, #s84, #s84]> : !hal.device

// -----

// expected-error@below {{queue 64 is not in 0 to 63}}
module attributes {test.a = #hal.device.affinity<@a, [64]>} {}

// -----

// expected-error@below {{queue -1 is not in 0 to 63}}
module attributes {test.a = #hal.device.promise<@a, [-1]>} {}

// -----

// expected-error@below {{must choose between one or more affinities or promises}}
module attributes {test.a = #hal.device.optimal<[#hal.device.optimal<[#hal.device.affinity<@a>]>]>} {}

// -----

// expected-error@below {{an object needs a string `path`}}
module attributes {test.a = #hal.executable.object<{data = "x"}>} {}

// -----

// expected-error@below {{an object's `data` must be a string or dense elements}}
module attributes {test.a = #hal.executable.object<{path = "a", data = 1}>} {}

// -----

// expected-error@below {{keys must be #hal.executable.target attributes}}
module attributes {test.a = #hal.executable.objects<{"a" = []}>} {}

// -----

// expected-error@below {{values must be arrays of #hal.executable.object}}
module attributes {test.a = #hal.executable.objects<{#hal.executable.target<"b", "f"> = ["a.o"]}>} {}
