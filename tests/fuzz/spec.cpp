// Any text is a device spec or an error.

#include <halcfg/impl/resolve/spec.hpp>
#include <halcfg/impl/support/mlir_text.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  const halcfg::result<halcfg::spec> spec = halcfg::parse_spec({data, size});
  if (spec ? spec->elements.empty() : to_string(spec.errors()).empty())
    std::abort();
  halcfg::text::remove_whitespace({data, size});
  return 0;
}
