// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "objects.h"

#include <string.h>

#include <trace-subpkg/abi/describe.h>
#include <trace-subpkg/abi/lid.h>

#define TRIES 4
#define MOST_PORTS 256
#define MOST_IN_LIST 1024
#define VERBS_EVENT(name) "rdma_core_verbs:" #name

struct copy {
	struct object object;
	union {
		struct {
			struct rdma_core_verbs_open_device e;
			struct device_state state;
		} device;
		struct {
			struct rdma_core_verbs_create_qp e;
			struct qp_state state;
		} qp;
		struct {
			struct rdma_core_verbs_alloc_mw e;
			struct mw_state state;
		} mw;
		struct ah_state ah;
		struct rdma_core_verbs_alloc_pd pd;
		struct rdma_core_verbs_open_xrcd xrcd;
		struct rdma_core_verbs_create_comp_channel comp_channel;
		struct rdma_core_verbs_reg_mr mr;
		struct rdma_core_verbs_create_cq cq;
		struct rdma_core_verbs_create_srq srq;
		struct rdma_core_verbs_create_wq wq;
		struct rdma_core_verbs_create_flow flow;
		struct {
			struct rdma_core_verbs_direct_queue e;
			struct direct_ring ring;
		} direct_queue;
	} as;
};

#define KIND(name)                                                            \
	{                                                                     \
		VERBS_EVENT(live_##name), sizeof(((struct copy *)0)->as.name) \
	}
static const struct {
	const char *event;
	size_t size;
} kinds[OBJECT_KINDS] = {
	[OBJECT_DEVICE] = KIND(device),
	[OBJECT_PD] = KIND(pd),
	[OBJECT_XRCD] = KIND(xrcd),
	[OBJECT_CHANNEL] = KIND(comp_channel),
	[OBJECT_MR] = KIND(mr),
	[OBJECT_CQ] = KIND(cq),
	[OBJECT_AH] = KIND(ah),
	[OBJECT_SRQ] = KIND(srq),
	[OBJECT_WQ] = KIND(wq),
	[OBJECT_QP] = KIND(qp),
	[OBJECT_MW] = KIND(mw),
	[OBJECT_FLOW] = KIND(flow),
	[OBJECT_DIRECT] = KIND(direct_queue),
};

struct entry {
	struct map_slot slot;
	uint32_t kind, sequence;
	int64_t id;
};

struct reader {
	const struct target *target;
	struct target_texts texts;
	struct live_root root;
	struct live_objects *objects;
	/* The events of one object, held until it is known not to have changed meanwhile. */
	FILE *draft;
	char *drafted;
	size_t drafted_size;
};

static void draft(struct reader *r, const char *event, const void *record)
{
	capture_add_wide(r->draft, event, record, &r->texts);
}

static bool draft_device(struct reader *r, struct copy *copy)
{
	const struct device_state *state = &copy->as.device.state;
	struct gid_entry gid = { .next = state->gids };
	struct rdma_core_verbs_port port;

	copy->as.device.e.pid = r->target->traced_pid;
	draft(r, VERBS_EVENT(live_device), &copy->as);
	for (unsigned int i = 0; i < state->port_count; i++) {
		if (i == MOST_PORTS ||
		    !TARGET_GET(r->target, (uintptr_t)state->ports + i * sizeof(port), &port))
			return false;
		draft(r, VERBS_EVENT(live_port), &port);
	}
	for (int i = 0; gid.next; i++) {
		if (i == MOST_IN_LIST || !TARGET_GET(r->target, gid.next, &gid))
			return false;
		draft(r, VERBS_EVENT(live_gid), &gid.e);
	}
	return true;
}

static bool draft_qp(struct reader *r, struct copy *copy, const struct live_device *device)
{
	struct group group = { .next = copy->as.qp.state.groups };
	struct qp_description description;

	draft(r, VERBS_EVENT(live_qp), &copy->as);
	copy->as.qp.e.dev = device->name;
	describe_qp_state(&description, &copy->as.qp.e, &copy->as.qp.state);
	capture_add_wide(r->draft, VERBS_EVENT(live_qp_attr), &description.e, NULL);
	for (int i = 0; group.next; i++) {
		if (i == MOST_IN_LIST || !TARGET_GET(r->target, group.next, &group))
			return false;
		draft(r, VERBS_EVENT(live_mcast), &group.e);
	}
	return true;
}

static bool draft_object(struct reader *r, struct copy *copy, const struct live_device *device)
{
	struct rdma_core_verbs_create_ah ah;
	struct path_text text;

	switch (copy->object.kind) {
	case OBJECT_DEVICE:
		return draft_device(r, copy);
	case OBJECT_QP:
		return draft_qp(r, copy, device);
	case OBJECT_AH:
		describe_ah(&ah, &text, device->name, &copy->as.ah, copy->object.id);
		capture_add_wide(r->draft, VERBS_EVENT(live_ah), &ah, NULL);
		return true;
	case OBJECT_UMEM:
		return true;
	default:
		draft(r, kinds[copy->object.kind].event, &copy->as);
		if (copy->object.kind == OBJECT_MW && copy->as.mw.state.binding.dev)
			draft(r, VERBS_EVENT(live_mw_binding), &copy->as.mw.state.binding);
		return true;
	}
}

static void list_device(struct reader *r, const struct entry *entry,
			const struct rdma_core_verbs_open_device *e)
{
	struct live_device *device = g_new(struct live_device, 1);

	target_read_text(r->target, (uintptr_t)e->dev, device->name, sizeof(device->name));
	target_read_text(r->target, (uintptr_t)e->provider, device->provider,
			 sizeof(device->provider));
	target_read_text(r->target, (uintptr_t)e->rdma_core_version, device->version,
			 sizeof(device->version));
	device->release = (int)strtol(device->version, NULL, 10);
	device->address = entry->slot.key;
	device->rings = r->objects->rings;
	g_hash_table_insert(r->objects->devices, (void *)entry->slot.value, device);
}

static bool is_own(const struct reader *r, int64_t id)
{
	return !r->root.forked_by || (uint64_t)id - (uint64_t)r->root.id_base <= UINT32_MAX;
}

static struct qp_setup setup_of(const struct copy *copy)
{
	const struct qp_state *state = &copy->as.qp.state;
	const struct ibv_ah_attr *path = &state->attr.ah_attr;
	bool has_path = state->attr_mask & IBV_QP_AV;
	struct qp_setup setup = {
		.type = copy->as.qp.e.qp_type,
		.state = state->attr.qp_state,
		.peer_qp_num =
			OR_ABSENT(state->attr_mask & IBV_QP_DEST_QPN, state->attr.dest_qp_num),
		.peer_lid = OR_ABSENT(has_path, peer_lid(path->dlid, state->source.type)),
	};

	if (has_path && path->is_global)
		memcpy(setup.peer_gid, &path->grh.dgid, sizeof(setup.peer_gid));
	return setup;
}

static int compare_queues(const void *left, const void *right)
{
	const struct live_queue *a = left, *b = right;

	return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}

/* Rings are read last, and the queues are in order by then. */
static void list_ring(struct reader *r, const struct copy *copy)
{
	struct live_queue wanted = { .id = copy->as.direct_queue.e.object }, *queue;
	char why[RING_MAX_TEXT];
	guint at;

	target_read_text(r->target, (uintptr_t)copy->as.direct_queue.e.unreadable, why,
			 sizeof(why));
	for (wanted.kind = LIVE_CQ; wanted.kind <= LIVE_QP; wanted.kind++) {
		if (!g_array_binary_search(r->objects->queues, &wanted, compare_queues, &at))
			continue;
		queue = &g_array_index(r->objects->queues, struct live_queue, at);
		queue->is_direct = true;
		queue->ring = copy->as.direct_queue.ring;
		queue->unreadable = *why ? g_intern_string(why) : NULL;
	}
}

static void list_object(struct reader *r, const struct entry *entry, const struct copy *copy,
			const struct live_device *device)
{
	struct live_queue queue = { .address = entry->slot.key, .id = entry->id, .device = device };
	const struct rdma_core_verbs_create_qp *qp = &copy->as.qp.e;

	if (entry->kind == OBJECT_DEVICE) {
		list_device(r, entry, &copy->as.device.e);
		return;
	}
	if (entry->kind == OBJECT_DIRECT) {
		list_ring(r, copy);
		return;
	}
	if (entry->kind == OBJECT_QP) {
		queue.kind = LIVE_QP;
		queue.qp_num = qp->qp_num;
		queue.send_cq = qp->send_cq;
		queue.recv_cq = qp->recv_cq;
		queue.srq = qp->srq;
		queue.setup = setup_of(copy);
	} else if (entry->kind == OBJECT_CQ || entry->kind == OBJECT_SRQ) {
		queue.kind = entry->kind == OBJECT_CQ ? LIVE_CQ : LIVE_SRQ;
	} else {
		return;
	}
	queue.is_parents = r->objects->is_forked && !is_own(r, entry->id);
	g_array_append_val(r->objects->queues, queue);
}

static bool is_entry(const struct object *object, const struct entry *entry)
{
	return object->id == entry->id && object->kind == entry->kind;
}

/* False if it is still there and cannot be read. */
static bool read_object(struct reader *r, const struct entry *entry, FILE *capture)
{
	size_t size = offsetof(struct copy, as) + kinds[entry->kind].size;
	uint32_t before = entry->sequence;

	for (int i = 0; i < TRIES; i++) {
		const struct live_device *device;
		struct object after;
		struct copy copy;
		bool is_good;

		if (!target_read(r->target, entry->slot.value, &copy, size) ||
		    !is_entry(&copy.object, entry))
			return true;
		device = g_hash_table_lookup(r->objects->devices, copy.object.device);
		rewind(r->draft);
		is_good = (device || entry->kind == OBJECT_DEVICE) &&
			  (!capture || draft_object(r, &copy, device));
		if (!TARGET_GET(r->target, entry->slot.value, &after) || !is_entry(&after, entry))
			return true;
		if (is_good && after.sequence == before && !(before & 1) && !fflush(r->draft)) {
			if (capture)
				fwrite(r->drafted, r->drafted_size, 1, capture);
			list_object(r, entry, &copy, device);
			return true;
		}
		before = after.sequence;
		g_thread_yield();
	}
	return false;
}

static bool copy_table(struct reader *r, GArray *slots)
{
	uintptr_t table;

	if (!TARGET_GET(r->target, r->target->root, &r->root))
		return false;
	table = r->root.objects.table;
	if ((table & MAP_BITS_MASK) > g_bit_storage(MOST_LIVE_OBJECTS))
		return false;
	g_array_set_size(slots, map_size(table));
	return !table || target_read(r->target, (uintptr_t)map_slots(table), slots->data,
				     slots->len * sizeof(struct map_slot));
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->id > b->id) - (a->id < b->id);
}

/*
 * If the table keeps changing, one copy can miss an entry that moves, so all copies are
 * merged. An object that was freed since has a header of garbage, or its old one.
 */
static GArray *read_entries(struct reader *r)
{
	g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct map_slot));
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	bool is_still = false, is_read = false;

	for (int i = 0; i < TRIES && !is_still; i++) {
		uint32_t sequence;

		if (!copy_table(r, slots))
			continue;
		is_read = true;
		is_still = TARGET_GET(r->target, r->target->root, &sequence) &&
			   sequence == r->root.sequence && !(sequence & 1);
		if (is_still) {
			g_array_set_size(entries, 0);
			g_hash_table_remove_all(seen);
		}
		for (guint j = 0; j < slots->len; j++) {
			struct entry entry = { g_array_index(slots, struct map_slot, j) };
			struct object object;

			if (!entry.slot.key || !g_hash_table_add(seen, (void *)entry.slot.value))
				continue;
			if (!TARGET_GET(r->target, entry.slot.value, &object) ||
			    object.kind >= OBJECT_KINDS) {
				r->objects->unread +=
					is_still &&
					TARGET_GET(r->target, r->target->root, &sequence) &&
					sequence == r->root.sequence;
				continue;
			}
			entry.kind = object.kind;
			entry.sequence = object.sequence;
			entry.id = object.id;
			g_array_append_val(entries, entry);
		}
	}
	g_array_sort(entries, compare_entries);
	return is_read ? g_steal_pointer(&entries) : NULL;
}

/* QPs inherited through a fork are reported for the parent, as long as that runs. */
static bool parent_runs(const struct reader *r)
{
	return r->root.forked_by && !r->target->core &&
	       process_own_pid(r->target->status.parent) == r->root.forked_by;
}

void live_objects_init(struct live_objects *objects, const struct target *target)
{
	g_autoptr(GArray) mappings = target->ops->mappings(target);

	*objects = (struct live_objects){
		.devices = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.rings = g_hash_table_new(NULL, NULL),
		.queues = g_array_new(false, false, sizeof(struct live_queue)),
	};
	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);

		if (maps_verbs_device(mapping))
			g_hash_table_insert(objects->rings, (void *)mapping->start,
					    GSIZE_TO_POINTER(mapping->end - mapping->start));
	}
}

bool live_objects_read(const struct target *target, FILE *capture, struct live_objects *objects)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct reader r = { .target = target, .texts = { target, names }, .objects = objects };
	g_autoptr(GArray) entries = NULL;

	entries = read_entries(&r);
	live_objects_init(objects, target);
	if (!entries)
		return false;
	objects->changes = r.root.changes;
	objects->is_forked = parent_runs(&r);
	r.draft = open_memstream(&r.drafted, &r.drafted_size);
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);

		objects->own += is_own(&r, entry->id);
		if ((entry->kind != OBJECT_QP && entry->kind != OBJECT_DIRECT) ||
		    is_own(&r, entry->id) || !objects->is_forked)
			objects->unread += !read_object(&r, entry, capture);
	}
	fclose(r.draft);
	free(r.drafted);
	return true;
}

bool live_objects_hold(const struct target *target, const struct live_objects *objects)
{
	struct live_root root;

	return TARGET_GET(target, target->root, &root) && root.changes == objects->changes;
}

const struct live_objects *live_objects_now(const struct target *target)
{
	static struct live_objects objects;
	static bool is_whole;

	if (is_whole && live_objects_hold(target, &objects))
		return &objects;
	live_objects_clear(&objects);
	is_whole = live_objects_read(target, NULL, &objects);
	if (!is_whole)
		return NULL;
	is_whole = !objects.unread;
	return &objects;
}

void live_objects_clear(struct live_objects *objects)
{
	g_clear_pointer(&objects->devices, g_hash_table_unref);
	g_clear_pointer(&objects->rings, g_hash_table_unref);
	g_clear_pointer(&objects->queues, g_array_unref);
}

void live_past_read(const struct target *target, FILE *capture)
{
	struct kept_event event;
	struct live_root root;

	if (!TARGET_GET(target, target->root, &root) || !root.kept)
		return;
	for (size_t i = 0; i < (size_t)KEPT_LISTS * KEPT_EVENTS; i++) {
		uintptr_t address = (uintptr_t)root.kept + i * sizeof(event);
		uint32_t sequence;

		if (!TARGET_GET(target, address, &event) || !event.sequence || event.sequence & 1 ||
		    !TARGET_GET(target, address, &sequence) || sequence != event.sequence)
			continue;
		event.name[sizeof(event.name) - 1] = '\0';
		capture_add_past(capture, event.name, event.shape, event.tid, event.time,
				 event.fields, event.size);
	}
}

bool live_slots_are_counting(const struct target *target)
{
	struct live_root root;
	const struct lease *lease = &root.attachment.leases[LEASE_COUNTERS];

	return TARGET_GET(target, target->root, &root) &&
	       (lease->state == LEASE_HELD || !lease->offered);
}

void live_slots_copy(const struct target *target, FILE *to)
{
	struct live_root root;

	if (!TARGET_GET(target, target->root, &root))
		return;
	for (size_t i = 0; i < COUNTERS_MAX_SEGMENTS && root.counters[i]; i++) {
		g_autofree char *segment = NULL;
		struct counters_header header;
		size_t size;

		if (!TARGET_GET(target, root.counters[i], &header) || !header.used ||
		    header.used > COUNTERS_MAX_SLOTS)
			continue;
		size = (size_t)header.used * COUNTERS_SLOT_SIZE;
		segment = g_malloc(size);
		if (!target_read(target, (uintptr_t)root.counters[i], segment, size))
			continue;
		/* More may be in use by now. */
		memcpy(segment, &header, sizeof(header));
		fwrite(segment, size, 1, to);
	}
}
