// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glib/gstdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include <trace-subpkg/abi/check.h>

#include "check.h"
#include "system/preload.h"

static char *new_key(void)
{
	guint32 words[4];

	/* GLib seeds its generator from /dev/urandom. */
	if (getrandom(words, sizeof(words), 0) != sizeof(words))
		for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
			words[i] = g_random_int();
	return g_strdup_printf("%08x%08x%08x%08x", words[0], words[1], words[2], words[3]);
}

static char *read_key(const char *path)
{
	g_autofree char *key = NULL;

	if (!g_file_get_contents(path, &key, NULL, NULL) ||
	    strspn(key, "0123456789abcdef") != CHECK_KEY_DIGITS)
		return NULL;
	return g_strndup(key, CHECK_KEY_DIGITS);
}

/* A job's ranks start together, and link() lets only the first of them win. */
static void store_key(const char *folder, const char *path, const char *key)
{
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
	int fd = g_mkdir_with_parents(folder, 0700) ? -1 : g_mkstemp(draft);
	bool is_whole;

	if (fd < 0)
		return;
	is_whole = write(fd, key, CHECK_KEY_DIGITS) == CHECK_KEY_DIGITS;
	if (!close(fd) && is_whole)
		(void)!link(draft, path);
	g_unlink(draft);
}

/* The two ends of a connection may have a recorder each, so the key is the user's if it can be. */
static char *users_key(void)
{
	g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "rdma-core-trace", NULL);
	g_autofree char *path = g_build_filename(folder, "check-key", NULL);
	g_autofree char *fresh = NULL;
	char *key = read_key(path);

	if (key)
		return key;
	fresh = new_key();
	store_key(folder, path, fresh);
	return read_key(path) ?: g_steal_pointer(&fresh);
}

void check_for_children(bool on)
{
	g_autofree char *key = on ? users_key() : NULL;

	if (!key) {
		g_unsetenv(CHECK_VARIABLE);
		return;
	}
	g_setenv(CHECK_VARIABLE, key, TRUE);
	preload_first(CHECK_PRELOAD_STEM);
}
