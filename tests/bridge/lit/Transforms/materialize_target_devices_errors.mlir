// RUN: %opt --iree-hal-materialize-target-devices --verify-diagnostics %s

// expected-error@below {{invalid device targets specified: "gpu"}}
// expected-error@below {{invalid device targets specified: [1]}}
module attributes {hal.device.targets = ["gpu", [1]]} {}

// -----

// expected-error@below {{must have at least one device}}
module attributes {hal.device.targets = [[]]} {}

// -----

// expected-error@below {{unexpected `hal.device.targets` attribute}}
module attributes {hal.device.targets = #hal.device.alias<"a">} {}

// -----

// expected-error@below {{invalid `hal.device.default` value @a}}
module attributes {hal.device.default = @a} {}

// -----

// expected-error@below {{invalid `hal.device.default` value -1}}
module attributes {hal.device.default = -1} {}
