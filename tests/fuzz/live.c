// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A process's memory as the tool reads it: a sound image, with the words that the input changes. */
#include <stdlib.h>
#include <string.h>

#include <trace-subpkg/abi/live.h>
#include <trace_config.h>

#include "fuzz.h"
#include "providers/queues.h"

#define TABLE_BITS 4
#define AT(member) ((void *)offsetof(struct image, member))

/* A pointer is an offset in this. */
static struct image {
	uint64_t unmapped;
	struct live_root root;
	struct map_slot table[1 << TABLE_BITS] __attribute__((aligned(64)));
	char provider[8], release[16];
	struct {
		struct object object;
		struct rdma_core_verbs_open_device e;
		struct device_state state;
	} device;
	struct rdma_core_verbs_port port;
	struct gid_entry gid;
	struct {
		struct object object;
		uint64_t record[128];
	} others[OBJECT_KINDS];
	/* What the providers' structures are read from. */
	uint64_t host[512];
	struct kept_event kept;
} image;

struct change {
	uint16_t place, flags;
	uint32_t value;
};

static void build(unsigned int provider)
{
	static const char *const names[] = { "rxe", "mlx5", "efa" };

	memset(&image, 0, sizeof(image));
	image.root.objects.table = (uintptr_t)AT(table) + TABLE_BITS;
	image.root.kept = AT(kept);
	image.root.counters[0] = AT(host);
	g_strlcpy(image.provider, names[provider % G_N_ELEMENTS(names)], sizeof(image.provider));
	g_strlcpy(image.release, RDMA_TRACE_UPSTREAM, sizeof(image.release));
	image.device.e.dev = image.device.e.provider = AT(provider);
	image.device.e.rdma_core_version = AT(release);
	image.device.state = (struct device_state){ AT(port), 1, AT(gid) };
	image.table[0] = (struct map_slot){ 1, (uintptr_t)AT(device) };
	for (int kind = 1; kind < OBJECT_KINDS; kind++) {
		image.others[kind].object =
			(struct object){ .kind = kind, .id = kind, .device = AT(device) };
		image.table[kind] =
			(struct map_slot){ (uintptr_t)AT(host) + 64,
					   (uintptr_t)AT(others) + kind * sizeof(*image.others) };
	}
	image.kept = (struct kept_event){ .sequence = 2,
					  .time = 1,
					  .name = "rdma_core_verbs:alloc_pd_failed" };
}

static void read_all(const struct target *target, FILE *capture)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
	struct live_objects objects;

	if (live_objects_read(target, capture, &objects)) {
		struct queue_watch *watch = queues_watch(target, &objects);

		queues_sample(watch);
		queues_look_again(watch);
		queues_finish(watch, &objects, capture, missing);
		queues_free(watch);
		g_free(queues_measure(target, &objects));
	}
	live_objects_clear(&objects);
	live_past_read(target, capture);
}

static ssize_t read_image(const struct target *target, uintptr_t address, void *to, size_t size)
{
	if (address >= sizeof(image))
		return -1;
	size = MIN(size, sizeof(image) - address);
	if (size)
		memcpy(to, (char *)&image + address, size);
	return (ssize_t)size;
}

/* All of it is a heap, and its end is mapped from a device too. */
static GArray *list_mappings(const struct target *target)
{
	const struct mapping all[] = {
		{ 0, (uintptr_t)AT(host), (char *)"", .is_private_data = true },
		{ (uintptr_t)AT(host), sizeof(image), (char *)"/dev/infiniband/uverbs0" },
	};

	return g_array_append_vals(g_array_new(false, false, sizeof(*all)), all, G_N_ELEMENTS(all));
}

static bool all_resident(const struct target *target, uintptr_t address, size_t pages, bool *each)
{
	return memset(each, true, pages);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct target target = { &(struct target_ops){ read_image, list_mappings, NULL,
						       all_resident },
				 .root = (uintptr_t)AT(root) };
	g_autoptr(GBytes) written = NULL;
	size_t length, at = 0;
	struct change change;
	/* Room for a struct drained, whose header lays records out otherwise. */
	uint64_t event[16];
	char *bytes;
	FILE *capture = open_memstream(&bytes, &length);

	build(size ? data[0] : 0);
	for (size_t i = 1; i + sizeof(change) <= size; i += sizeof(change)) {
		memcpy(&change, data + i, sizeof(change));
		change.value %= change.flags & 1 ? sizeof(image) : UINT32_MAX;
		memcpy((char *)&image + change.place * sizeof(uint32_t) % sizeof(image),
		       &change.value, sizeof(change.value));
	}
	read_all(&target, capture);
	fclose(capture);
	written = g_bytes_new_with_free_func(bytes, length, free, bytes);
	while (capture_next(written, &at, (struct drained *)event))
		;
	/* Whatever was read makes valid events, and a sound image makes some. */
	if (at != length || (size <= 1 && !length))
		abort();
	capture = fopen("/dev/null", "w");
	live_slots_copy(&target, capture);
	fclose(capture);
	return 0;
}
