// RUN: %opt --iree-hal-verify-devices --verify-diagnostics %s

// A module without devices and a device without executables are both valid.
module {}
module {
  util.global private @d = #hal.device.target<"local"> : !hal.device
}

// -----

util.global private @a = #hal.device.target<"local", [#hal.executable.target<"vmvx", "any">]> : !hal.device
util.global private @b = #hal.device.fallback<@a> : !hal.device
util.global private @c : !hal.device

// -----

// expected-error@below {{unregistered target device "cpu"; the known ids are}}
// expected-error@below {{unregistered target backend "gcc"; the known backends are}}
util.global private @d = #hal.device.target<"cpu", [#hal.executable.target<"gcc", "f">]> : !hal.device

// -----

// expected-error@below {{device "vulkan" cannot run backend "vmvx", which compiles for local}}
util.global private @d = #hal.device.select<[
  #hal.device.ordinal<0> : !hal.device,
  #hal.device.target<"vulkan", [#hal.executable.target<"vmvx", "f">]>
]> : !hal.device
