// Rejects a language standard or a standard library that is too old for the model.
#pragma once

#include <version>

#if __cplusplus < 202302L || (defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 16)
#error "halcfg requires -std=c++23, and GCC 16 or later (or Clang with that GCC's libstdc++)"
#endif
