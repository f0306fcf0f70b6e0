#pragma once
#ifdef RESEARCH
#include <cstdlib>
#define K(name, d)                                                     \
  ([] {                                                                \
    static const double v = getenv(#name) ? atof(getenv(#name)) : (d); \
    return v;                                                          \
  }())
#else
#define K(name, d) (static_cast<double>(d))
#endif
