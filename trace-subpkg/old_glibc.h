/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Included before all else in the libraries that go into other people's containers.
 * glibc 2.34 moved these functions into libc under a new version, which an older one
 * lacks. Their first version is the same code.
 */
#if defined(__x86_64__) && defined(__LP64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__) || (defined(__powerpc64__) && defined(__LITTLE_ENDIAN__))
#define FIRST_GLIBC "GLIBC_2.17"
#endif

#ifdef FIRST_GLIBC
#define USE_FIRST(name) asm(".symver " #name ", " #name "@" FIRST_GLIBC)
USE_FIRST(dladdr);
USE_FIRST(dlclose);
USE_FIRST(dlerror);
USE_FIRST(dlopen);
USE_FIRST(pthread_getcpuclockid);
USE_FIRST(pthread_key_create);
USE_FIRST(pthread_once);
USE_FIRST(pthread_setspecific);
USE_FIRST(pthread_sigmask);
#ifndef DEFINES_DLSYM
USE_FIRST(dlsym);
#endif

/* The headers of glibc 2.38 rename these, only so that they also read "0b1". */
#define USE_BEFORE_C23(name) asm(".symver __isoc23_" #name ", " #name "@" FIRST_GLIBC)
USE_BEFORE_C23(strtol);
USE_BEFORE_C23(strtoll);
USE_BEFORE_C23(strtoul);
USE_BEFORE_C23(strtoull);
#endif
