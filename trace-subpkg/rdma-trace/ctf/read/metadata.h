/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the readers must know of a trace's metadata before libbabeltrace2 sees it. */
#ifndef RDMA_TRACE_CTF_READ_METADATA_H
#define RDMA_TRACE_CTF_READ_METADATA_H

#include "totals.h"

#define METADATA_NAME "metadata"

struct metadata {
	char *path;
	/* What libbabeltrace2 gets in place of a file that is damaged, or is CTF 2. */
	char *rewritten;
	/* Of an LTTng session, or NULL. */
	char *session;
	uint8_t uuid[16];
	/* The ids of the stream classes, as uint32_t. */
	GArray *classes;
	/* How many of them have one stream for all CPUs, as is possible from LTTng 2.14. */
	unsigned int shared_classes;
	/* Only the declarations before the damage count. */
	bool damaged;
	/* It declares events of ours. */
	bool ours;
	/* Its packets are laid out as LTTng's, and so can be checked. babeltrace2's are not. */
	bool known_layout;
	/* The count of lost events in a packet has 32 bits. */
	bool short_counts;
	/* LTTng wrote it, so each channel has a file for each of its streams. */
	bool by_lttng;
	/* If it can be read without libbabeltrace2: its events, its host and its clock. */
	struct layout *layout;
	char *host;
	uint8_t boot[16];
	bool has_boot;
	int64_t origin;
};

/* NULL, with a warning, if the folder's metadata is of no use. */
struct metadata *metadata_read(const char *folder, struct trace_totals *totals);
void metadata_free(struct metadata *metadata);
bool metadata_declares(const struct metadata *metadata, uint32_t stream_class);

#endif
