/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The events that the preload fires itself. */
#include <libibumad/events.h>
#include <librdmacm/events.h>
