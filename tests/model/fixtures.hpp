// The model's tests declare their own backends, so that no edit to configs/ can break them.
#pragma once

#include <halcfg/device.hpp>
#include <halcfg/impl/catalogue/catalogue.hpp>

#include <doctest/doctest.h>

/// Loads a base layer with the devices `npu`, `gpu` and `core`, then `layers` as files `N.toml`.
halcfg::catalogue load_layers(const std::vector<std::string> &layers, bool with_host = true);

/// Returns the catalogue of configs/, for tests of properties that do not depend on its values.
const halcfg::catalogue &get_shipped_catalogue();

halcfg::result<halcfg::device> try_resolve(const halcfg::catalogue &profiles,
                                           std::string_view name);

/// Returns the device `name` of `layers`. Fails the test if it does not resolve.
halcfg::device resolve_device(const std::vector<std::string> &layers, std::string_view name = "x");

halcfg::diagnostics collect_errors(const std::vector<std::string> &layers);

/// Returns the error of `layers`. Fails the test unless there is exactly one.
halcfg::diagnostic expect_single_error(const std::vector<std::string> &layers);

/// Returns the items at `path`, joined with commas.
std::string join_items_at(const halcfg::device &device, std::string_view path);
