// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <trace_config.h>

#include <trace-subpkg/abi/note.h>

#include "libraries.h"
#include "preload.h"

bool check_program(const char *program, struct fault *fault)
{
	static const char fix[] = "Tracing stays out of privileged programs. Record a copy of it "
				  "that lacks the privilege, as root if need be.";
	struct stat file;

	if (stat(program, &file))
		return fault_set(fault, "Check the name.", "%s: %s", program, g_strerror(errno));
	if (((file.st_mode & S_ISUID) && file.st_uid != getuid()) ||
	    ((file.st_mode & S_ISGID) && file.st_gid != getgid()))
		return fault_set(fault, fix, "%s is setuid or setgid", program);
	if (getuid() && getxattr(program, "security.capability", NULL, 0) > 0)
		return fault_set(fault, fix, "%s has file capabilities", program);
	return true;
}

char *library_of(const char *program, const char *soname)
{
	const char *argv[] = { "ldd", "--", program, NULL };
	g_autofree char *arrow = g_strdup_printf("\t%s => /", soname);
	g_autofree char *listing = NULL;
	char *path, *end;

	g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
		     NULL, NULL, &listing, NULL, NULL, NULL);
	path = listing ? strstr(listing, arrow) : NULL;
	end = path ? strstr(path, " (0x") : NULL;
	if (!end)
		return NULL;
	path += strlen(arrow) - 1;
	return g_strndup(path, end - path);
}

static int read_upstream(struct dl_phdr_info *object, size_t size, void *data)
{
	struct base_library *base = data;
	const struct rdma_trace_shim *shim;

	if (strcmp(object->dlpi_name, base->path) != 0)
		return 0;
	shim = shim_in(object);
	base->upstream = shim ? g_strdup(shim->upstream) : NULL;
	return 1;
}

static char *path_of(void *library)
{
	struct link_map *map;

	dlinfo(library, RTLD_DI_LINKMAP, &map);
	return g_strdup(map->l_name);
}

bool check_base_library(const char *name, struct base_library *base, struct fault *fault)
{
	void *library = dlopen(name, RTLD_LAZY);
	bool too_old;

	if (!library)
		return fault_set(fault, "Install it, or name its folder in LD_LIBRARY_PATH.", "%s",
				 dlerror());
	base->path = path_of(library);
	dl_iterate_phdr(read_upstream, base);
	too_old = dlsym(library, "ibv_open_device") && !dlsym(library, "_ibv_query_gid_ex");
	dlclose(library);
	if (too_old)
		return fault_set(fault, "Use a later one.", "%s is older than rdma-core 32",
				 base->path);
	return base->upstream || check_preload(NULL, fault);
}

/* A shim looks beside its own library. Where there is none, the preload brings ours. */
static void *open_trace_library(const struct base_library *base)
{
	g_autofree char *folder = g_path_get_dirname(base->path), *own = own_libraries();
	g_autofree char *beside = g_build_filename(folder, RDMA_TRACE_SONAME, NULL);
	g_autofree char *ours = g_build_filename(own, RDMA_TRACE_SONAME, NULL);

	if (base->upstream && !access(beside, F_OK))
		return dlopen(beside, RTLD_NOW);
	return dlopen(access(ours, F_OK) ? RDMA_TRACE_SONAME : ours, RTLD_NOW);
}

bool check_trace_library(const struct base_library *base, char **path, struct fault *fault)
{
	void *library = open_trace_library(base);
	typeof(rdma_core_trace_handshake) *handshake;

	if (!library)
		return fault_set(fault, FIX_SUBPACKAGE, "%s", dlerror());
	*path = path_of(library);
	handshake = dlsym(library, RDMA_TRACE_HANDSHAKE);
	if (!handshake || !handshake(RDMA_TRACE_ABI, &(struct rdma_trace_shim){ RDMA_TRACE_SIZE }))
		return fault_set(fault, FIX_SUBPACKAGE, "%s does not serve %s", *path, base->path);
	return true;
}

void base_library_clear(struct base_library *base)
{
	g_clear_pointer(&base->path, g_free);
	g_clear_pointer(&base->upstream, g_free);
}
