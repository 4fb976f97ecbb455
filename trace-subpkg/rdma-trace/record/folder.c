// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gio/gio.h>

#include "folder.h"
#include "read/notes.h"
#include "ring/store.h"

#define FIX "Name a new folder with -o."
/* Begins the name of an empty file that says which job a folder is for. */
#define JOB_MARK ".job-"

/* More than the notes take, with the last packets of a trace. */
#define RESERVED_ROOM (256 << 10)

static bool made_here;
static int reserve = -1;

static bool cannot_write(const char *folder, struct fault *fault)
{
	return fault_set(fault, FIX, "cannot write to %s: %s", folder, g_strerror(errno));
}

static bool is_taken(const char *folder, struct fault *fault)
{
	return fault_set(fault, FIX, "%s is not empty, and a trace is never overwritten", folder);
}

static bool check_existing(const char *folder, struct fault *fault)
{
	struct stat status;

	if (stat(folder, &status))
		return cannot_write(folder, fault);
	if (!S_ISDIR(status.st_mode))
		return fault_set(fault, FIX, "%s exists, and is not a folder", folder);
	if (status.st_uid != geteuid())
		return fault_set(fault, FIX, "%s belongs to another user, who could read the trace",
				 folder);
	return true;
}

static bool make_or_check(const char *folder, struct fault *fault)
{
	g_autofree char *whole = g_canonicalize_filename(folder, NULL);
	g_autofree char *parent = g_path_get_dirname(whole);

	g_mkdir_with_parents(parent, 0777);
	made_here = !mkdir(folder, 0700);
	if (!made_here && errno != EEXIST)
		return cannot_write(folder, fault);
	return made_here || check_existing(folder, fault);
}

/* Whether it holds no more than the mark of a job whose ranks never began. */
static bool holds_no_trace(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	const char *name = NULL;

	while (entries && (name = g_dir_read_name(entries)) && g_str_has_prefix(name, JOB_MARK))
		;
	return entries && !name;
}

bool folder_share(const char *folder, const struct placement *placement, struct fault *fault)
{
	g_autofree char *mark = g_strdup_printf("%s/" JOB_MARK "%08x-%d", folder,
						g_str_hash(placement->job), placement->size);
	int fd;

	if (!make_or_check(folder, fault))
		return false;
	/* A rank leaves the mark before its folder, so look for them in the other order. */
	if (!holds_no_trace(folder) && access(mark, F_OK))
		return is_taken(folder, fault);
	fd = chmod(folder, 0700) ? -1 : open(mark, O_WRONLY | O_CREAT, 0600);
	if (fd < 0)
		return cannot_write(folder, fault);
	close(fd);
	return true;
}

bool folder_claim(const char *folder, struct fault *fault)
{
	g_autofree char *notes = g_build_filename(folder, NOTES_NAME, NULL);
	int fd;

	if (!make_or_check(folder, fault))
		return false;
	if (!made_here && !holds_no_trace(folder))
		return is_taken(folder, fault);
	if (chmod(folder, 0700))
		return cannot_write(folder, fault);

	/* Of two recordings that found it empty, one gets it. */
	fd = open(notes, O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		return errno == EEXIST ? is_taken(folder, fault) : cannot_write(folder, fault);
	close(fd);
	return true;
}

void folder_abandon(const char *folder)
{
	g_autofree char *notes = g_build_filename(folder, NOTES_NAME, NULL);
	g_autofree char *streams = g_build_filename(folder, "ust", NULL);
	g_autofree char *ring = g_build_filename(folder, STORE_FOLDER, NULL);

	unlink(notes);
	folder_remove(ring);
	rmdir(streams);
	if (made_here)
		rmdir(folder);
}

void folder_reserve_room(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, ".reserve-XXXXXX", NULL);

	reserve = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);
	if (reserve < 0)
		return;
	unlink(path);
	posix_fallocate(reserve, 0, RESERVED_ROOM);
}

void folder_release_room(void)
{
	if (reserve >= 0)
		close(reserve);
	reserve = -1;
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
