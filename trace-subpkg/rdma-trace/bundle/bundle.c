// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * rdma-trace bundle: a folder that records in any container that mounts it. The tool
 * takes its own C library along. The two that go into programs use the container's.
 */
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <gio/gio.h>

#include <libibverbs/trace_abi.h>

#include "command.h"
#include "message.h"
#include "system/preload.h"
#include "text.h"

/* The dynamic linker's option, unlike LD_LIBRARY_PATH, does not reach the recorded command. */
static const char launcher[] =
	"#!/bin/sh\n"
	"tool=$(dirname \"$0\")/tool\n"
	"exec \"$tool/ld.so\" --library-path \"$tool\" \"$tool/rdma-trace\" \"$@\"\n";

struct bundle {
	const char *folder;
	GError *error;
};

static void add_file(struct bundle *bundle, const char *from, const char *place, const char *name)
{
	g_autofree char *path = g_build_filename(bundle->folder, place, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);
	g_autoptr(GFile) source = g_file_new_for_path(from), copy = g_file_new_for_path(path);

	g_mkdir_with_parents(parent, 0755);
	if (!bundle->error &&
	    g_file_copy(source, copy, G_FILE_COPY_NONE, NULL, NULL, NULL, &bundle->error))
		chmod(path, 0755);
}

static int add_loaded(struct dl_phdr_info *object, size_t size, void *bundle)
{
	g_autofree char *name = g_path_get_basename(object->dlpi_name);

	if (object->dlpi_addr == getauxval(AT_BASE))
		add_file(bundle, object->dlpi_name, "tool", "ld.so");
	else if (strchr(object->dlpi_name, '/'))
		add_file(bundle, object->dlpi_name, "tool", name);
	return 0;
}

static void add_library(struct bundle *bundle, const char *own, const char *name)
{
	g_autofree char *path = g_build_filename(own, name, NULL);

	add_file(bundle, path, "lib", name);
}

/* The preload's names for each ${PLATFORM}, and the preload of --check with its own. */
static void add_platforms(struct bundle *bundle, const char *own)
{
	g_autofree char *subfolder = g_path_get_dirname(PRELOAD_PATH);
	g_autofree char *folder = g_build_filename(own, subfolder, NULL);
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

	for (const char *file; dir && (file = g_dir_read_name(dir));) {
		g_autofree char *name = g_build_filename(subfolder, file, NULL);

		if ((g_str_has_prefix(name, PRELOAD_STEM) && strcmp(name, PRELOAD_PATH) != 0) ||
		    g_str_has_prefix(name, CHECK_PRELOAD_STEM))
			add_library(bundle, own, name);
	}
}

static void fill(struct bundle *bundle)
{
	g_autofree char *script = g_build_filename(bundle->folder, "rdma-trace", NULL);
	g_autofree char *own = own_libraries();

	add_library(bundle, own, RDMA_TRACE_SONAME);
	add_library(bundle, own, PRELOAD_PATH);
	add_platforms(bundle, own);
	add_file(bundle, "/proc/self/exe", "tool", "rdma-trace");
	dl_iterate_phdr(add_loaded, bundle);
	if (!bundle->error)
		g_file_set_contents_full(script, launcher, -1, G_FILE_SET_CONTENTS_NONE, 0755,
					 &bundle->error);
}

static int make_bundle(char **operands)
{
	struct bundle bundle = { operands[0] };
	g_autofree char *shown = NULL;

	if (!operands[0] || operands[1])
		return usage_error("bundle takes the name of one new folder");
	/* It is 0 when the dynamic linker was run as the program. */
	if (!getauxval(AT_BASE))
		return usage_error("this rdma-trace is in a bundle already: copy its folder");
	if (mkdir(bundle.folder, 0755)) {
		complain("cannot make %s: %s", bundle.folder, g_strerror(errno));
		return EXIT_TROUBLE;
	}
	fill(&bundle);
	if (bundle.error) {
		complain("cannot fill %s: %s", bundle.folder, bundle.error->message);
		g_error_free(bundle.error);
		return EXIT_TROUBLE;
	}
	shown = text_for_shell(bundle.folder);
	complain(
		"mount %s in the container as /trace, and there run: /trace/rdma-trace record -- COMMAND",
		shown);
	return 0;
}

COMMAND(bundle, .operands = "DIR", .summary = "make a folder that records in any container",
	.run = make_bundle);
