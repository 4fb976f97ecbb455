/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every event that a trace may hold. */
#include <trace-subpkg/events/all.h>
#include <trace-subpkg/events/dump.h>
