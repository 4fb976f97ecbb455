/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The machine's RDMA devices, as sysfs shows them. */
#ifndef RDMA_TRACE_DEVICES_H
#define RDMA_TRACE_DEVICES_H

#include <glob.h>

#include <json.h>

#include "fault.h"

/* False if there is no device. *names gets them all, with commas. */
bool check_devices(char **names, struct fault *fault);

/* The pattern is relative to /sys/class. False if nothing matches. */
bool find_in_class(const char *pattern, glob_t *found);
/* Both take a port's folder there. A map from names to values, and an interned text or NULL. */
struct json_object *read_port_counters(const char *folder);
const char *read_port_state(const char *folder);
/* That of its device, interned; or "". */
const char *read_port_firmware(const char *folder);
/* Fills an empty array with GUINT_TO_POINTER(). */
void read_port_pkeys(const char *folder, GPtrArray *pkeys);
/* False if a device has no active port. */
bool check_ports(struct fault *fault);

/*
 * What keeps a program from the devices, or NULL if one can be opened. It is "driver", "module", "node", "permission" or
 * "provider", and *name, which the caller frees, is the device or the node that lacks it.
 * `library` is the libibverbs to ask for providers, or NULL to leave them out.
 */
const char *missing_link(const char *library, char **name);

#endif
