// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for libFuzzer: passes each named file to the target. */
#include <err.h>

#include <glib.h>

#include "fuzz.h"

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(1, "the corpus is empty");
	for (int i = 1; i < argc; i++) {
		g_autofree char *data = NULL;
		gsize size;

		if (!g_file_get_contents(argv[i], &data, &size, NULL))
			err(1, "%s", argv[i]);
		LLVMFuzzerTestOneInput((const uint8_t *)data, size);
	}
	return 0;
}
