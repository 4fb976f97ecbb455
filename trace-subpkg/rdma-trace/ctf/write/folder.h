/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The folder that a trace is written to. */
#ifndef RDMA_TRACE_CTF_WRITE_FOLDER_H
#define RDMA_TRACE_CTF_WRITE_FOLDER_H

#include "system/disk.h"
#include "system/fault.h"

/* Makes the folder, or takes an empty one, and closes it to other users. */
bool folder_claim(const char *folder, struct fault *fault);
/*
 * Claims the first that is free of parent/rank-N, parent/rank-N.2 and so on; for a negative
 * rank, of parent, parent/run-2 and so on. Returns it, and counts those that were taken.
 */
char *folder_claim_next(const char *parent, int rank, unsigned int *taken, struct fault *fault);
/* Makes or takes the folder that holds the dumps of many hosts. Each of them calls it. */
bool folder_share(const char *folder, struct fault *fault);
/* Removes it again, if that call made it and none has claimed a folder since. */
void folder_unshare(const char *folder);
/* Undoes a claim, for a recording that never began. */
void folder_abandon(const char *folder);
/* Keeps a little of the disk, if there is any, so that a full one can be reported on it. */
void folder_reserve_room(const char *folder);
void folder_release_room(void);

#endif
