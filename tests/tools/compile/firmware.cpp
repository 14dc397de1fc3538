// Minimal firmware that calls a static build's only kernel, for test_32_bit.py. It exits with the
// number of incorrect results. The structures are prefixes of those in IREE's executable_library.h.

#ifdef __arm__

struct Dispatch {
  unsigned size[2]{1, 1};
  unsigned short sizeZ = 1, constantCount = 0;
  unsigned count[2]{1, 1};
  unsigned short countZ = 1;
  unsigned char concurrency = 1, bindingCount = 3;
  const unsigned *constants = nullptr;
  void *const *bindings = nullptr;
  const unsigned *lengths = nullptr;
};

struct Library {
  const void *header;
  unsigned importCount;
  const void *imports;
  unsigned kernelCount;
  int (*const *kernels)(const void *environment, const Dispatch *, const void *workgroup);
};

extern "C" const Library *QUERY(unsigned version, const void *environment);

constexpr unsigned length = 64;
alignas(64) static ELEMENT a[length], b[length], product[length];
static void *const bindings[] = {a, b, product};
static const unsigned lengths[] = {sizeof a, sizeof b, sizeof product};
static const Dispatch dispatch{.bindings = bindings, .lengths = lengths};
static const unsigned zeros[64] = {};

extern "C" void _start() {
  for (unsigned i = 0; i < length; ++i)
    a[i] = i, b[i] = 3;
  QUERY(6, zeros)->kernels[0](zeros, &dispatch, zeros);
  unsigned mismatchCount = 0;
  for (unsigned i = 0; i < length; ++i)
    mismatchCount += product[i] != ELEMENT(3 * i);
  asm volatile("movs r0, %0; movs r7, #1; svc 0" : : "l"(mismatchCount) : "r0"); // Linux's exit.
}

#endif
