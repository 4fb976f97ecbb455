// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folder.h"
#include "ctf/notes.h"
#include "store.h"

#define FIX "Name a new folder with -o."
/* An empty file that says that a folder is for the dumps of many hosts. */
#define DUMPS_MARK ".dumps"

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

static bool is_empty(const char *folder)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	return entries && !g_dir_read_name(entries);
}

bool folder_share(const char *folder, struct fault *fault)
{
	g_autofree char *mark = g_build_filename(folder, DUMPS_MARK, NULL);
	int fd;

	if (!make_or_check(folder, fault))
		return false;
	/* Another host makes the mark before its folder, so check for the mark last. */
	if (!is_empty(folder) && access(mark, F_OK))
		return is_taken(folder, fault);
	fd = chmod(folder, 0700) ? -1 : open(mark, O_WRONLY | O_CREAT, 0600);
	if (fd < 0)
		return cannot_write(folder, fault);
	close(fd);
	return true;
}

void folder_unshare(const char *folder)
{
	g_autofree char *mark = g_build_filename(folder, DUMPS_MARK, NULL);

	if (made_here && !unlink(mark))
		rmdir(folder);
}

/* Returns 0 or an errno: EEXIST if the folder is in use. */
static int take(const char *folder)
{
	g_autofree char *notes = g_build_filename(folder, NOTES_NAME, NULL);
	int fd;

	if (!is_empty(folder))
		return EEXIST;
	/* Of two recordings that found it empty, one gets it. */
	fd = chmod(folder, 0700) ? -1 : open(notes, O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		return errno;
	close(fd);
	return 0;
}

bool folder_claim(const char *folder, struct fault *fault)
{
	if (!make_or_check(folder, fault))
		return false;
	errno = take(folder);
	if (errno == EEXIST)
		return is_taken(folder, fault);
	return !errno || cannot_write(folder, fault);
}

static char *nth_folder(const char *parent, int rank, unsigned int number)
{
	if (rank < 0)
		return number == 1 ? g_strdup(parent) :
				     g_strdup_printf("%s/run-%u", parent, number);
	return number == 1 ? g_strdup_printf("%s/rank-%d", parent, rank) :
			     g_strdup_printf("%s/rank-%d.%u", parent, rank, number);
}

char *folder_claim_next(const char *parent, int rank, unsigned int *taken, struct fault *fault)
{
	if (!make_or_check(parent, fault))
		return NULL;
	/* One that holds other files keeps its mode: the folders in it are closed. */
	if (is_empty(parent) && chmod(parent, 0700)) {
		cannot_write(parent, fault);
		return NULL;
	}
	for (*taken = 0;; ++*taken) {
		g_autofree char *folder = nth_folder(parent, rank, *taken + 1);
		bool is_parent = g_str_equal(folder, parent);

		/* Take only a folder that we made: mkdir is atomic even if a listing is stale. */
		errno = is_parent || !mkdir(folder, 0700) ? take(folder) : errno;
		if (!errno) {
			/* Others may be about to use the parent, so it is never removed. */
			made_here = !is_parent;
			return g_steal_pointer(&folder);
		}
		if (errno != EEXIST) {
			cannot_write(folder, fault);
			return NULL;
		}
	}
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
