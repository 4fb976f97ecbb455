// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A recorder lists its processes, each with the writers that its events name and the time
 * that it joined. Without such a list, the ids of the devices tell processes apart.
 */
#include "lifetime.h"
#include "pids.h"
#include "processes.h"
#include "tables.h"

/* A process counts its ids up from a random place in 62 bits, and never gets this far. */
#define ID_RANGE (INT64_C(1) << 40)
/* Bounds the search among the earlier owners of a pid. */
#define OWNERS_CHECKED 16

/* A process that had a pid from `since` until the next owner got it. */
struct owner {
	int64_t since;
	/* Both may be NULL. The process is NULL until its first event. */
	struct noted_process *entry;
	struct process *process;
	/* The id of a device that it opened, or 0. */
	int64_t device;
};

struct pids {
	/* A source, or else a host, and pid_key() to a GArray of struct owner. */
	GHashTable *owners;
	/* Notes and pid_key() to a GPtrArray of their entries; and the notes that are in it. */
	GHashTable *entries, *indexed;
	/* What identity_of() gives, to the process. */
	GHashTable *identities;
};

struct pids *pids_new(void)
{
	struct pids *pids = g_new(struct pids, 1);

	*pids = (struct pids){
		.owners = pair_table_new((GDestroyNotify)g_array_unref),
		.entries = pair_lists_new(),
		.indexed = g_hash_table_new(NULL, NULL),
		.identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	return pids;
}

void pids_free(struct pids *pids)
{
	g_hash_table_unref(pids->owners);
	g_hash_table_unref(pids->entries);
	g_hash_table_unref(pids->indexed);
	g_hash_table_unref(pids->identities);
	g_free(pids);
}

static uint64_t pid_key(uint32_t pid, uint32_t writer)
{
	return (uint64_t)writer << 32 | pid;
}

static void index_entry(struct pids *pids, const struct notes *notes, struct noted_process *entry,
			uint32_t writer)
{
	g_ptr_array_add(pair_list(pids->entries, (uintptr_t)notes, pid_key(entry->pid, writer)),
			entry);
}

static void index_notes(struct pids *pids, const struct notes *notes)
{
	for (guint i = 0; i < notes->processes->len; i++) {
		struct noted_process *entry = notes->processes->pdata[i];

		index_entry(pids, notes, entry, 0);
		if (entry->pid_ns)
			index_entry(pids, notes, entry, entry->pid_ns);
		for (guint j = 0; j < entry->writers->len; j++)
			index_entry(pids, notes, entry, GPOINTER_TO_UINT(entry->writers->pdata[j]));
	}
}

/* Those that an event with this pid and writer can be of, oldest first; or NULL. */
static const GPtrArray *entries_for(struct pids *pids, const struct notes *notes, int32_t pid,
				    uint32_t writer)
{
	const GPtrArray *entries;

	if (!notes)
		return NULL;
	if (g_hash_table_add(pids->indexed, (void *)notes))
		index_notes(pids, notes);
	entries = pair_lookup(pids->entries, (uintptr_t)notes, pid_key(pid, writer));
	if (entries)
		return entries;
	/* The recorder did not learn the writer. That matters only if the pid is not unique. */
	entries = pair_lookup(pids->entries, (uintptr_t)notes, pid_key(pid, 0));
	return entries && entries->len == 1 && !notes->processes_unlisted ? entries : NULL;
}

/* The first release's notes have no more than a pid to know a process by. */
static bool identifies(struct noted_process *entry)
{
	return entry->start_ticks || entry->outer_pid || entry->joined_ns;
}

static GArray *noted_owners(const GPtrArray *entries, const struct host *host)
{
	GArray *owners = g_array_sized_new(false, false, sizeof(struct owner), entries->len);

	for (guint i = 0; i < entries->len; i++) {
		struct noted_process *entry = entries->pdata[i];
		struct owner owner = { noted_time(host, entry->joined_ns), entry };

		g_array_append_val(owners, owner);
	}
	return owners;
}

static GArray *unnoted_owners(struct pids *pids, const void *scope, uint64_t key)
{
	GArray *owners = pair_lookup(pids->owners, (uintptr_t)scope, key);

	if (!owners) {
		owners = g_array_set_size(g_array_new(false, true, sizeof(struct owner)), 1);
		pair_insert(pids->owners, (uintptr_t)scope, key, owners);
	}
	return owners;
}

static GArray *owners_of(struct pids *pids, const struct event *event, int32_t pid)
{
	const struct source *source = event->source;
	uint64_t key = pid_key(pid, event->writer);
	GArray *owners = pair_lookup(pids->owners, (uintptr_t)source, key);
	const GPtrArray *entries;

	if (owners)
		return owners;
	entries = entries_for(pids, source->notes, pid, event->writer);
	if (entries && identifies(entries->pdata[0]))
		owners = noted_owners(entries, source->host);
	else if (event->writer)
		return unnoted_owners(pids, source, key);
	else
		owners = g_array_ref(unnoted_owners(pids, source->host, key));
	pair_insert(pids->owners, (uintptr_t)source, key, owners);
	return owners;
}

static struct owner *owner_at(GArray *owners, int64_t time)
{
	guint low = 0, high = owners->len;

	while (high - low > 1) {
		guint middle = low + (high - low) / 2;
		int64_t since = g_array_index(owners, struct owner, middle).since;

		*(since && since <= time ? &low : &high) = middle;
	}
	return &g_array_index(owners, struct owner, low);
}

/* It is the same in every recording and dump of one process. */
static char *identity_of(struct noted_process *entry, const struct host *host)
{
	if (!entry->pid_ns || !entry->start_ticks)
		return g_strdup_printf("%p", (void *)entry);
	return g_strdup_printf("%u %" PRIu64 " %" PRIu64 " %" PRIu64, host->index, entry->pid,
			       entry->pid_ns, entry->start_ticks);
}

static struct process *process_of(struct model *model, struct owner *owner,
				  const struct event *event, int32_t pid)
{
	char *identity;

	if (owner->process)
		return owner->process;
	if (!owner->entry)
		return owner->process = process_new(model, event, pid);
	identity = identity_of(owner->entry, event->source->host);
	owner->process = g_hash_table_lookup(model->pids->identities, identity) ?:
				 process_new(model, event, pid);
	g_hash_table_insert(model->pids->identities, identity, owner->process);
	return owner->process;
}

struct process *process_with_pid(struct model *model, const struct event *event, int32_t pid)
{
	return process_of(model, owner_at(owners_of(model->pids, event, pid), event->time), event,
			  pid);
}

static bool ids_are_near(int64_t a, int64_t b)
{
	return a > 0 && b > 0 && ABS(a - b) < ID_RANGE;
}

/* Whoever opens this device has the pid from now on. */
static struct owner *hand_over(GArray *owners, const struct event *event, int64_t device)
{
	struct owner next = { event->time };

	for (guint i = owners->len, oldest = i - MIN(i, OWNERS_CHECKED); i-- > oldest;)
		if (ids_are_near(g_array_index(owners, struct owner, i).device, device))
			next.process = g_array_index(owners, struct owner, i).process;
	g_array_append_val(owners, next);
	return &g_array_index(owners, struct owner, owners->len - 1);
}

struct process *process_with_device(struct model *model, const struct event *event,
				    const struct object *known)
{
	int32_t pid = VERBS(event, open_device)->pid;
	int64_t id = VERBS(event, open_device)->context;
	GArray *owners = owners_of(model->pids, event, pid);
	struct owner *owner = owner_at(owners, event->time);

	/* A forked child has its parent's devices, under a pid of its own. */
	if (known && known->made && known->process->pid == pid) {
		owner->process = owner->process ?: known->process;
		return known->process;
	}
	if (event_is(event, EV(open_device)) && !event->source->notes && id > 0) {
		if (owner->device && !ids_are_near(owner->device, id))
			owner = hand_over(owners, event, id);
		owner->device = id;
	}
	return process_of(model, owner, event, pid);
}

static void find_entries(struct model *model)
{
	g_autoptr(GHashTable) owners = pair_table_new((GDestroyNotify)g_array_unref);

	/* Notes that were sent to a relay have come only now. */
	g_hash_table_remove_all(model->pids->indexed);
	g_hash_table_remove_all(model->pids->entries);
	for (guint i = 0; i < model->processes->len; i++) {
		struct process *process = model->processes->pdata[i];
		const GPtrArray *entries = entries_for(model->pids, process->source->notes,
						       process->pid, process->writer);

		if (!entries)
			continue;
		if (!pair_lookup(owners, (uintptr_t)entries, 0))
			pair_insert(owners, (uintptr_t)entries, 0,
				    noted_owners(entries, process->host));
		process->noted =
			owner_at(pair_lookup(owners, (uintptr_t)entries, 0), process->first_seen)
				->entry;
		lifetime_read(process, process->source->notes);
	}
}

static int by_first_event(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	return (a->first_seen > b->first_seen) - (a->first_seen < b->first_seen);
}

/* By the host's name, since that is all that the output has of a host. */
static void number_instances(struct model *model)
{
	g_autoptr(GPtrArray) processes = g_ptr_array_new();
	g_autoptr(GHashTable) latest = pair_table_new(NULL);

	g_ptr_array_extend(processes, model->processes, NULL, NULL);
	g_ptr_array_sort(processes, by_first_event);
	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];
		uintptr_t host = (uintptr_t)g_intern_string(process->host->name);
		const struct process *before = pair_lookup(latest, host, process->pid);

		if (process->pid == RDMA_ABSENT)
			continue;
		process->instance = before ? before->instance + 1 : 1;
		pair_insert(latest, host, process->pid, process);
	}
}

void pids_finish(struct model *model)
{
	find_entries(model);
	number_instances(model);
}
