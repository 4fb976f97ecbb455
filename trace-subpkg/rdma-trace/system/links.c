// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <libibverbs/trace_abi.h>

#include "links.h"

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

static const struct rdma_trace_shim *shim_in(const char *notes, size_t size, size_t alignment)
{
	const char *end = notes + size;

	while (notes + sizeof(ElfW(Nhdr)) <= end) {
		const ElfW(Nhdr) *note = (const void *)notes;
		size_t head = sizeof(*note) + note->n_namesz;
		const char *data = notes + ((head + alignment - 1) & -alignment);

		if (note->n_type == RDMA_TRACE_NOTE_TYPE &&
		    note->n_namesz == sizeof(RDMA_TRACE_NOTE_NAME) &&
		    !strcmp((const char *)(note + 1), RDMA_TRACE_NOTE_NAME))
			return (const void *)(data + *(const int32_t *)data);
		notes = data + ((note->n_descsz + alignment - 1) & -alignment);
	}
	return NULL;
}

static int read_upstream(struct dl_phdr_info *object, size_t size, void *data)
{
	struct base_library *base = data;
	const struct rdma_trace_shim *shim = NULL;
	int i;

	if (strcmp(object->dlpi_name, base->path) != 0)
		return 0;
	for (i = 0; !shim && i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_NOTE)
			shim = shim_in((const char *)(object->dlpi_addr + segment->p_vaddr),
				       segment->p_memsz, MAX(segment->p_align, 4));
	}
	base->upstream = shim ? g_strdup(shim->upstream) : NULL;
	return 1;
}

static char *path_of(void *library)
{
	struct link_map *map;

	dlinfo(library, RTLD_DI_LINKMAP, &map);
	return g_strdup(map->l_name);
}

bool check_shim(const char *name, struct base_library *base, struct fault *fault)
{
	void *library = dlopen(name, RTLD_LAZY);

	if (!library)
		return fault_set(fault, FIX_SHIM, "%s", dlerror());
	base->path = path_of(library);
	dl_iterate_phdr(read_upstream, base);
	dlclose(library);
	return base->upstream || fault_set(fault, FIX_SHIM, "%s has no tracing shim", base->path);
}

/* Looks where the shim does: beside the base library, and then everywhere. */
bool check_trace_library(const struct base_library *base, char **path, struct fault *fault)
{
	g_autofree char *folder = g_path_get_dirname(base->path);
	g_autofree char *beside = g_build_filename(folder, RDMA_TRACE_SONAME, NULL);
	void *library = dlopen(access(beside, F_OK) ? RDMA_TRACE_SONAME : beside, RTLD_NOW);
	typeof(rdma_core_trace_handshake) *handshake;

	if (!library)
		return fault_set(fault, FIX_SUBPACKAGE, "%s", dlerror());
	*path = path_of(library);
	handshake = dlsym(library, RDMA_TRACE_HANDSHAKE);
	if (!handshake || !handshake(RDMA_TRACE_ABI, base->upstream))
		return fault_set(fault, FIX_SUBPACKAGE,
				 "%s was not built for rdma-core %s, as %s was", *path,
				 base->upstream, base->path);
	return true;
}

void base_library_clear(struct base_library *base)
{
	g_clear_pointer(&base->path, g_free);
	g_clear_pointer(&base->upstream, g_free);
}
