// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The kernel lists the objects of all processes at once, so it is asked for each namespace. */
#include <stdlib.h>
#include <sys/stat.h>

#include "dumped.h"
#include "target/kernel.h"
#include "target/netlink.h"
#include "catalogue/payload.h"

#define FIRST_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define PATIENCE_US (10 * G_TIME_SPAN_SECOND)

struct network {
	ino_t inode;
	/* Of struct dumped. */
	GPtrArray *members;
	struct subprocess subprocess;
	struct kernel_view view;
};

static pid_t pid_of(const struct dumped *dumped)
{
	return dumped->look.target.status.pid;
}

static void join_network(GArray *networks, struct dumped *dumped)
{
	g_autofree char *path = process_path(pid_of(dumped), "ns/net");
	struct stat about;
	guint i = 0;

	if (stat(path, &about))
		about.st_ino = 0;
	while (i < networks->len &&
	       g_array_index(networks, struct network, i).inode != about.st_ino)
		i++;
	if (i == networks->len)
		g_array_append_vals(networks, &(struct network){ about.st_ino, g_ptr_array_new() },
				    1);
	g_ptr_array_add(g_array_index(networks, struct network, i).members, dumped);
}

/* Writes the process's event again, and adds to its `missing` what the view lacks. */
static void add_process(FILE *capture, const struct drained *process,
			const struct kernel_view *view)
{
	const char *own = payload_text(process, "missing");
	g_autoptr(GString) missing = g_string_new(g_str_equal(own, RDMA_ABSENT_TEXT) ? "" : own);

	for (guint i = 0; i < view->missing->len; i++)
		g_string_append_printf(missing, "%s%s", missing->len ? "; " : "",
				       (char *)view->missing->pdata[i]);
	capture_add(capture, EV_DUMP(process),
		    &(struct rdma_core_dump_process){
			    .pid = (int32_t)payload_number(process, "pid"),
			    .procname = payload_text(process, "procname"),
			    .state = payload_text(process, "state"),
			    .threads = (int32_t)payload_number(process, "threads"),
			    .pause_ns = payload_number(process, "pause_ns"),
			    .cpu_ns = payload_number(process, "cpu_ns"),
			    .changes = payload_number(process, "changes"),
			    .missing = missing->str,
			    .looked_ns = payload_number(process, "looked_ns"),
			    .shared_memory_changed =
				    (int16_t)payload_number(process, "shared_memory_changed"),
			    .knows_regions = (int16_t)payload_number(process, "knows_regions"),
			    .signal = (int16_t)payload_number(process, "signal") });
}

static void add_view(struct dumped *dumped, const struct kernel_view *view)
{
	g_autoptr(GBytes) own = g_steal_pointer(&dumped->capture);
	size_t size, last = 0;
	struct drained process;
	char *bytes;
	FILE *capture = open_memstream(&bytes, &size);
	bool may_be_used;

	/* The event of the process stays the last. */
	for (size_t at = 0; capture_next(own, &at, &process) && process.id != EV_DUMP(process);)
		last = at;
	fwrite(g_bytes_get_data(own, NULL), last, 1, capture);
	may_be_used =
		kernel_objects_add(view, dumped->look.view, own, capture) || view->is_cut ||
		dumped->look.skips_memory || payload_number(&process, "changes") >= 0 ||
		(view->is_absent && strstr(payload_text(&process, "missing"), SEARCH_WAS_CUT));
	if (may_be_used || !dumped->look.only_if_used)
		add_process(capture, &process, view);
	fclose(capture);
	dumped->capture = g_bytes_new_with_free_func(bytes, size, free, bytes);
}

static void clear_network(void *data)
{
	kernel_view_clear(&((struct network *)data)->view);
	g_ptr_array_unref(((struct network *)data)->members);
}

static GArray *ask_kernel(const GPtrArray *all, int64_t patience_us)
{
	GArray *networks = g_array_new(false, false, sizeof(struct network));
	int64_t deadline;

	g_array_set_clear_func(networks, clear_network);
	for (guint i = 0; i < all->len; i++)
		join_network(networks, all->pdata[i]);
	for (guint i = 0; i < networks->len; i++) {
		struct network *network = &g_array_index(networks, struct network, i);
		struct subprocess_work work = {
			netlink_list, GINT_TO_POINTER(pid_of(network->members->pdata[0]))
		};
		g_auto(Fault) fault = {};

		if (!subprocess_start(&network->subprocess, &work, &fault))
			fault_print(&fault, "cannot ask the kernel");
	}
	deadline = g_get_monotonic_time() + patience_us;
	for (guint i = 0; i < networks->len; i++) {
		struct network *network = &g_array_index(networks, struct network, i);
		bool whole = false;
		GBytes *messages =
			network->subprocess.pid > 0 ?
				subprocess_finish(&network->subprocess, deadline, &whole) :
				g_bytes_new(NULL, 0);

		kernel_view_init(&network->view, messages, whole);
	}
	return networks;
}

GArray *take_first_views(const GPtrArray *all)
{
	GArray *networks = ask_kernel(all, FIRST_PATIENCE_US);

	for (guint i = 0; i < networks->len; i++) {
		const struct network *network = &g_array_index(networks, struct network, i);

		for (guint j = 0; j < network->members->len; j++)
			((struct dumped *)network->members->pdata[j])->look.view = &network->view;
	}
	return networks;
}

void add_kernel_views(const GPtrArray *all)
{
	g_autoptr(GArray) networks = ask_kernel(all, PATIENCE_US);

	for (guint i = 0; i < networks->len; i++) {
		const struct network *network = &g_array_index(networks, struct network, i);

		for (guint j = 0; j < network->members->len; j++)
			add_view(network->members->pdata[j], &network->view);
	}
}
