// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ftw.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include <gio/gio.h>

#include "disk.h"

uint64_t room_in(const char *folder)
{
	struct statvfs disk;

	if (statvfs(folder, &disk) || !disk.f_blocks)
		return UINT64_MAX;
	return (uint64_t)disk.f_bavail * disk.f_frsize;
}

char *size_in_words(uint64_t bytes)
{
	g_autofree char *text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);

	/* GLib joins the unit with a no-break space. */
	return g_str_to_ascii(text, "C");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void folder_remove(const char *folder)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

uint64_t folder_size(const char *folder)
{
	g_autoptr(GFile) file = g_file_new_for_path(folder);
	guint64 size = 0;

	g_file_measure_disk_usage(file, G_FILE_MEASURE_APPARENT_SIZE, NULL, NULL, NULL, &size, NULL,
				  NULL, NULL);
	return size;
}
