// RUN: %opt --iree-hal-verify-devices --verify-diagnostics %s
// RUN: %opt --iree-hal-initialize-devices --verify-diagnostics %s

// expected-error@below {{unresolved device alias "plain"}}
util.global private @d = #hal.device.alias<"plain"> : !hal.device

// -----

// expected-error@below {{unresolved device alias "plain"}}
util.global private @d = #hal.device.select<[#hal.device.alias<"plain">]> : !hal.device

// -----

// expected-error@below {{fallback @missing is not a device global}}
util.global private @d = #hal.device.fallback<@missing> : !hal.device

// -----

util.global private @number : i32
// expected-error@below {{fallback @number is not a device global}}
util.global private @d = #hal.device.fallback<@number> : !hal.device

// -----

// expected-error@below {{fallback @later must be declared before it is used}}
util.global private @d = #hal.device.fallback<@later> : !hal.device
// expected-note@below {{declared here}}
util.global private @later : !hal.device

// -----

// expected-note@below {{declared here}}
// expected-error@below {{fallback @d must be declared before it is used}}
util.global private @d = #hal.device.fallback<@d> : !hal.device
