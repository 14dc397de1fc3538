// Selects header-only or compiled mode. A header declares its functions, and includes the .inl file
// that defines them unless another translation unit does.
#pragma once

/// Define this as 0 in every source file for compiled mode. Then link libhalcfg.a, or define
/// HALCFG_IMPLEMENTATION in exactly one source file.
#ifndef HALCFG_HEADER_ONLY
#define HALCFG_HEADER_ONLY 1
#endif

// These macros limit GCC's optimization of the header-only model, which would otherwise dominate
// the time of an optimized build. In compiled mode they add no attribute.
//
// HALCFG_NOINLINE        Defines a function in a header. Its callers do not inline it, and GCC
//                        optimizes it at no more than -O1.
// HALCFG_COLD            The same, and optimizes the function for size.
// HALCFG_COLD_CLASS      Follows `class`, and makes GCC optimize every member function for size.
// HALCFG_INLINE          Defines a function in an .inl file, like HALCFG_COLD.
// HALCFG_INLINE_HOT      Defines a frequent look-up in an .inl file, like HALCFG_NOINLINE.
// HALCFG_SPECIAL_MEMBER  Precedes `= default` in an .inl file, where GCC rejects `noinline`.
#if HALCFG_HEADER_ONLY && defined(__OPTIMIZE__) && !defined(__clang__)
#define HALCFG_NOINLINE [[gnu::noinline, gnu::optimize("O1")]] inline
#define HALCFG_COLD [[gnu::cold]] HALCFG_NOINLINE
#define HALCFG_COLD_CLASS [[gnu::cold]]
#else
#define HALCFG_NOINLINE inline
#define HALCFG_COLD inline
#define HALCFG_COLD_CLASS
#endif

#if HALCFG_HEADER_ONLY
#define HALCFG_INLINE HALCFG_COLD
#define HALCFG_INLINE_HOT HALCFG_NOINLINE
#define HALCFG_SPECIAL_MEMBER inline
#else
#define HALCFG_INLINE
#define HALCFG_INLINE_HOT
#define HALCFG_SPECIAL_MEMBER
#endif

#if HALCFG_HEADER_ONLY || defined(HALCFG_IMPLEMENTATION)
#define HALCFG_HAS_DEFINITIONS 1
#else
#define HALCFG_HAS_DEFINITIONS 0
#endif
