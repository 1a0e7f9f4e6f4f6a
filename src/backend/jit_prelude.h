// Comes first in what is compiled at start-up. hipRTC and NVRTC have the functions of <math.h> but
// no C library: they get empty files for its headers, and these in place of their contents.
#pragma once

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)

// Macros, since some releases of hipRTC declare these types and others do not.
#define int8_t signed char
#define int16_t short
#define int32_t int
#define int64_t long
#define uint8_t unsigned char
#define uint16_t unsigned short
#define uint32_t unsigned
#define uint64_t unsigned long
#define UINT64_C(value) value##UL
#define INT64_C(value) value##L
#define INT64_MAX 0x7fffffffffffffffL
#define INT32_MAX 0x7fffffff

typedef struct HostFile FILE;

#ifndef INT_MAX
#define INT_MAX INT32_MAX
#endif
#ifndef NULL
#define NULL nullptr
#endif
#if !defined(INFINITY) && defined(__CUDACC_RTC__)
#define INFINITY __int_as_float(0x7f800000)
#elif !defined(INFINITY)
#define INFINITY __builtin_huge_valf()
#endif
#ifndef M_PI
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#endif

#define R123_ASSERT(condition)

#ifdef __CUDACC_RTC__
#define __builtin_memcpy memcpy
// Random123 stops unless it recognises the compiler and the host, and has pragmas for older ones.
#pragma nv_diag_suppress 161
#ifndef CUDART_VERSION
#define CUDART_VERSION (1000 * __CUDACC_VER_MAJOR__)
#endif
#define __GNUC__ 4
#define __x86_64__ 1
#endif

#endif
