/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Rewrites the metadata of CTF 2 as that of CTF 1.8. */
#ifndef RDMA_TRACE_CTF_READ_CTF2_H
#define RDMA_TRACE_CTF_READ_CTF2_H

#include <stdbool.h>

#include <glib.h>

/* Each fragment of CTF 2 metadata begins with this. */
#define CTF2_SEPARATOR '\x1e'

enum ctf2_result {
	CTF2_WHOLE,
	/* The text holds the fragments before the damage. */
	CTF2_DAMAGED,
	/* It uses something that CTF 1.8 lacks, and that LTTng does not write. */
	CTF2_UNSUPPORTED
};

enum ctf2_result ctf2_translate(const char *json, GString *text);

#endif
