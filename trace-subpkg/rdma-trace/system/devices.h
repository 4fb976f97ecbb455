/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The machine's RDMA devices, as sysfs shows them. */
#ifndef RDMA_TRACE_DEVICES_H
#define RDMA_TRACE_DEVICES_H

#include <json.h>

#include "fault.h"

/* That there is one. *names gets them all, with commas. */
bool check_devices(char **names, struct fault *fault);

/*
 * Adds each port's counters under the key `when` to ports, an array of
 * {"device", "port"} objects that grows as ports appear.
 */
void read_port_counters(struct json_object *ports, const char *when);

#endif
