/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A trace's folder, for the targets whose code reads files. */
#ifndef TESTS_FUZZ_SCRATCH_H
#define TESTS_FUZZ_SCRATCH_H

#include <stdlib.h>

#include <glib/gstdio.h>

#include "ctf/read/metadata.h"

#define STREAM_NAME "requests_0"

static char *scratch;

static void remove_scratch(void)
{
	g_autofree char *metadata = g_build_filename(scratch, METADATA_NAME, NULL);
	g_autofree char *stream = g_build_filename(scratch, STREAM_NAME, NULL);

	g_unlink(metadata);
	g_unlink(stream);
	g_rmdir(scratch);
}

static void write_scratch(const char *name, const void *data, size_t size)
{
	g_autofree char *path = NULL;

	if (!scratch) {
		scratch = g_dir_make_tmp("fuzz-XXXXXX", NULL);
		g_assert_true(scratch && !atexit(remove_scratch));
	}
	path = g_build_filename(scratch, name, NULL);
	g_unlink(path);
	g_assert_true(g_file_set_contents_full(path, size ? data : "", (gssize)size,
					       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

#endif
