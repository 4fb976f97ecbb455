/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The folder that a trace is written to. */
#ifndef RDMA_TRACE_FOLDER_H
#define RDMA_TRACE_FOLDER_H

#include "system/fault.h"

/* Makes the folder, or takes an empty one, and closes it to other users. */
bool folder_claim(const char *folder, struct fault *fault);
/* Undoes that, for a recording that never began. */
void folder_abandon(const char *folder);
/* Removes a temporary folder of our own, with all that it holds. */
void folder_remove(const char *folder);

#endif
