// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>

#include <libibverbs/trace_catalogue.h>

#include "public.h"
#include "search.h"

/* Each of the two passes has half. */
#define SEARCH_US (2400 * G_TIME_SPAN_MILLISECOND)
/* So much is searched even after all that is expected has been found, or where nothing is. */
#define LEAST_SEARCHED ((size_t)128 << 20)
#define MOST_CONTEXTS 256
#define MOST_QPS (1 << 20)
/* A search is repeated after this time, or after so many times as long as it took. */
#define RESEARCH_US (5 * G_TIME_SPAN_SECOND)
#define REST 200

struct finder {
	const struct target *target;
	const struct kernel_view *view;
	struct live_objects *objects;
	GArray *threads;
	/* The contexts lie between these. */
	uintptr_t lowest, highest;
	/* Of the pass: bytes searched, how many are still to be found, and whether that is all. */
	size_t searched;
	int expected;
	bool expects_all;
	/* The CQs and SRQs that are listed; and the descriptors of the contexts. */
	GHashTable *listed, *descriptors;
};

static bool goes_on(struct finder *f, size_t words)
{
	f->searched += words * sizeof(uintptr_t);
	return f->searched < LEAST_SEARCHED || f->expected > 0 || !f->expects_all;
}

/*
 * Files have names such as libibverbs.so.1.14.44.0 and librxe-rdmav34.so. A core lacks constant
 * data, so there only the file in which the provider's table lies names the provider.
 */
static void read_file_names(const struct target *target, uintptr_t table,
			    struct live_device *device)
{
	g_autoptr(GArray) mappings = target->ops->mappings(target);
	const struct mapping *provider = mapping_at(mappings, table);
	const char *file = provider ? strrchr(provider->path, '/') : NULL;

	if (file && !*device->provider)
		(void)!sscanf(file, "/lib%15[a-z0-9_]", device->provider);
	for (guint i = 0; i < mappings->len && !*device->version; i++) {
		const char *name = strstr(g_array_index(mappings, struct mapping, i).path,
					  "/libibverbs.so.1.");

		if (name)
			(void)!sscanf(name, "/libibverbs.so.1.%*u.%15[0-9.]", device->version);
	}
	device->release = (int)strtol(device->version, NULL, 10);
}

static void try_context(struct finder *f, uintptr_t address)
{
	struct live_device device = { .rings = f->objects->rings };
	struct ibv_context context;
	/* In every release, the provider's table follows the device, and begins with its name. */
	struct {
		struct ibv_device device;
		uintptr_t ops;
	} copy;
	uintptr_t name;

	if (!TARGET_GET(f->target, address, &context) || context.cmd_fd < 0 ||
	    !context.ops.poll_cq || !TARGET_GET(f->target, context.device, &copy) ||
	    strncmp(copy.device.dev_name, "uverbs", strlen("uverbs")) != 0 ||
	    g_hash_table_size(f->objects->devices) >= MOST_CONTEXTS)
		return;
	memcpy(device.name, copy.device.name, sizeof(device.name) - 1);
	if (TARGET_GET(f->target, copy.ops, &name))
		target_read_text(f->target, name, device.provider, sizeof(device.provider));
	read_file_names(f->target, copy.ops, &device);
	device.address = address;
	g_hash_table_insert(f->objects->devices, (void *)address,
			    g_memdup2(&device, sizeof(device)));
	f->expected -= g_hash_table_add(f->descriptors, GINT_TO_POINTER(context.cmd_fd));
	f->lowest = MIN(f->lowest, address);
	f->highest = MAX(f->highest, address);
}

/* A context ends with a mutex that is seldom held, and a word of all ones. */
static bool see_contexts(uintptr_t address, const uintptr_t *words, size_t count, void *data)
{
	for (size_t i = 0; i < count; i++)
		if (G_UNLIKELY(words[i] == UINTPTR_MAX) && (!i || !words[i - 1]))
			try_context(data, address + i * sizeof(*words) -
						  offsetof(struct ibv_context, abi_compat));
	return goes_on(data, count);
}

/* Each public structure begins with its context. */
static bool is_null_or_in(const struct target *target, const void *object, const void *context)
{
	const void *its;

	return !object || (TARGET_GET(target, object, &its) && its == context);
}

static bool read_qp(const struct target *target, uintptr_t address,
		    const struct live_device *device, struct ibv_qp *qp)
{
	return TARGET_GET(target, address, qp) && (uintptr_t)qp->context == device->address &&
	       qp->pd && qp->send_cq && (void *)qp->pd != qp->send_cq && qp->qp_num &&
	       qp->qp_num < 1 << 24 && qp->state <= IBV_QPS_UNKNOWN && qp->qp_type >= IBV_QPT_RC &&
	       qp->qp_type <= IBV_QPT_DRIVER && is_null_or_in(target, qp->pd, qp->context) &&
	       is_null_or_in(target, qp->send_cq, qp->context) &&
	       is_null_or_in(target, qp->recv_cq, qp->context) &&
	       is_null_or_in(target, qp->srq, qp->context);
}

/* A forked child has copies of its parent's structures. */
static bool is_own(struct finder *f, const struct live_device *device, uint32_t number)
{
	struct kernel_qp listed;

	if (!kernel_qp_find(f->view, device->name, number, &listed))
		return !kernel_view_is_whole(f->view) && !f->target->status.is_fork;
	if (listed.thread <= 0)
		return !f->target->status.is_fork;
	if (!g_array_binary_search(f->threads, &(struct thread){ (pid_t)listed.thread },
				   compare_threads, NULL))
		return false;
	f->expected--;
	return true;
}

static int64_t list_queue(struct finder *f, enum live_queue_kind kind, const void *address,
			  const struct live_device *device)
{
	struct live_queue queue = { kind, (uintptr_t)address,
				    public_id(f->target, (uintptr_t)address), device };

	if (address && g_hash_table_add(f->listed, (void *)address))
		g_array_append_val(f->objects->queues, queue);
	return address ? queue.id : 0;
}

static void try_qp(struct finder *f, uintptr_t address, const struct live_device *device)
{
	struct live_queue queue = { LIVE_QP, address, public_id(f->target, address), device };
	struct ibv_qp qp;

	if (f->objects->own >= MOST_QPS || !read_qp(f->target, address, device, &qp) ||
	    !is_own(f, device, qp.qp_num))
		return;
	queue.qp_num = qp.qp_num;
	queue.send_cq = list_queue(f, LIVE_CQ, qp.send_cq, device);
	queue.recv_cq = list_queue(f, LIVE_CQ, qp.recv_cq, device);
	queue.srq = list_queue(f, LIVE_SRQ, qp.srq, device);
	queue.setup = (struct qp_setup){ qp.qp_type, qp.state, RDMA_ABSENT, RDMA_ABSENT };
	g_array_append_val(f->objects->queues, queue);
	f->objects->own++;
}

static bool see_qps(uintptr_t address, const uintptr_t *words, size_t count, void *data)
{
	struct finder *f = data;
	uintptr_t lowest = f->lowest, range = f->highest - lowest;

	for (size_t i = 0; i < count; i++) {
		const struct live_device *device =
			G_UNLIKELY(words[i] - lowest <= range) ?
				g_hash_table_lookup(f->objects->devices, (void *)words[i]) :
				NULL;

		if (device)
			try_qp(f, address + i * sizeof(*words), device);
	}
	return goes_on(f, count);
}

static int by_kind_and_number(const void *left, const void *right)
{
	const struct live_queue *a = left, *b = right;

	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	return strcmp(a->device->name, b->device->name) ?: (int)a->qp_num - (int)b->qp_num;
}

/* Of two with one number, one is a freed QP's or a copy. Nothing tells which, so both go. */
static void drop_twins(struct live_objects *objects)
{
	struct live_queue *all = (struct live_queue *)objects->queues->data, before = {};
	guint kept = 0, count = objects->queues->len;

	for (guint i = 0; i < count; i++) {
		bool has_twin = all[i].kind == LIVE_QP &&
				((i && !by_kind_and_number(&before, &all[i])) ||
				 (i + 1 < count && !by_kind_and_number(&all[i], &all[i + 1])));

		before = all[i];
		if (has_twin)
			objects->unread++;
		else
			all[kept++] = all[i];
	}
	g_array_set_size(objects->queues, kept);
}

static int count_open_devices(const struct target *target)
{
	g_autofree char *path = target_path(target, "fd");
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	int count = 0;

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		g_autofree char *link = g_build_filename(path, name, NULL);
		g_autofree char *file = g_file_read_link(link, NULL);

		count += file && strstr(file, "/infiniband/uverbs");
	}
	return count;
}

bool public_objects_find(const struct target *target, const struct kernel_view *view,
			 struct live_objects *objects)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL),
			      descriptors = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) threads = target->ops->threads(target);
	struct finder f = { target,
			    view,
			    objects,
			    threads,
			    UINTPTR_MAX,
			    .listed = listed,
			    .descriptors = descriptors };
	bool knows_qps = kernel_view_is_whole(view), is_whole;
	bool has_orphans = knows_qps && !target->status.is_fork &&
			   kernel_qps_of(view, RDMA_ABSENT) + kernel_qps_of(view, 0);
	int qps = 0;

	live_objects_init(objects, target);
	for (guint i = 0; knows_qps && i < threads->len; i++)
		qps += (int)kernel_qps_of(view, g_array_index(threads, struct thread, i).id);
	if (knows_qps && !qps && !has_orphans)
		return true;
	f.expected = count_open_devices(target);
	f.expects_all = f.expected;
	is_whole = memory_search(target, g_get_monotonic_time() + SEARCH_US / 2, see_contexts, &f);
	if (!f.highest)
		return is_whole;
	f.searched = 0;
	f.expected = qps;
	f.expects_all = knows_qps && !has_orphans;
	is_whole &= memory_search(target, g_get_monotonic_time() + SEARCH_US / 2, see_qps, &f);
	g_array_sort(objects->queues, by_kind_and_number);
	drop_twins(objects);
	return is_whole || (f.expects_all && f.expected <= 0);
}

unsigned int public_objects_check(const struct target *target, struct live_objects *objects)
{
	g_autoptr(GHashTable) used =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	unsigned int gone = 0;
	struct ibv_qp qp;

	for (guint i = objects->queues->len; i--;) {
		const struct live_queue *queue =
			&g_array_index(objects->queues, struct live_queue, i);
		const int64_t ids[] = { queue->send_cq, queue->recv_cq, queue->srq };

		if (queue->kind == LIVE_QP ? !read_qp(target, queue->address, queue->device, &qp) ||
						     qp.qp_num != queue->qp_num :
					     !g_hash_table_contains(used, &queue->id)) {
			gone += queue->kind == LIVE_QP;
			g_array_remove_index(objects->queues, i);
			continue;
		}
		for (size_t j = 0; j < G_N_ELEMENTS(ids); j++)
			g_hash_table_add(used, g_memdup2(&ids[j], sizeof(*ids)));
	}
	return gone;
}

const struct live_objects *any_objects_now(const struct target *target)
{
	static struct live_objects objects;
	static int64_t due;
	int64_t now = g_get_monotonic_time();

	if (target->root)
		return live_objects_now(target);
	if (now < due) {
		public_objects_check(target, &objects);
	} else {
		live_objects_clear(&objects);
		public_objects_find(target, NULL, &objects);
		due = now + MAX(RESEARCH_US, REST * (g_get_monotonic_time() - now));
	}
	return objects.own ? &objects : NULL;
}
