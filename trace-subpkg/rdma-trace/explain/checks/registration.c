// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Why memory could not be registered: bad-memory, access-flags. */
#include "explain/checks.h"

#define WRITES                                                                         \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC | \
	 IBV_ACCESS_MW_BIND)

#define SMALLEST_PAGE 4096

#define GPU_FIX                                                                                      \
	"If it is a GPU's memory, load the peer-memory module (nvidia-peermem) or register it with " \
	"ibv_reg_dmabuf_mr."

static bool is_dmabuf(const struct event *failed)
{
	return event_is(failed, EV(reg_dmabuf_mr_failed));
}

static bool asks_for(const struct event *failed, int flags)
{
	return NUMBER(failed, access) != RDMA_ABSENT && NUMBER(failed, access) & flags;
}

struct finding *is_dmabuf_probe(struct event_trouble *t)
{
	return probe_of(t->event) == PROBE_DMABUF ? found(t->event, NULL, NULL) : NULL;
}

/* A registration cache makes room and tries again. Others try with fewer flags. */
struct finding *registered_later(struct event_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);

	for (guint i = 0; i < objects->len; i++) {
		const struct object *mr = objects->pdata[i];

		if (mr->kind == OBJECT_MR && created_in_trace(mr) &&
		    known_before(t->event, mr->made) &&
		    NUMBER(mr->made, addr) == NUMBER(t->event, addr) &&
		    NUMBER(mr->made, length) == NUMBER(t->event, length))
			return found(t->event, "{0} for {1}; a later try succeeded", NULL,
				     FAILURE(t->event), BYTES(NUMBER(t->event, length)));
	}
	return NULL;
}

struct finding *remote_write_alone(struct event_trouble *t)
{
	if (NUMBER(t->event, error) != EINVAL || asks_for(t->event, IBV_ACCESS_LOCAL_WRITE) ||
	    !asks_for(t->event, IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC))
		return NULL;
	return found(
		t->event,
		"a region of {0} cannot be registered for remote writes or atomics without IBV_ACCESS_LOCAL_WRITE",
		"Add IBV_ACCESS_LOCAL_WRITE to the access flags.", BYTES(NUMBER(t->event, length)));
}

/* `why` may use {3}, where the unfit memory begins. */
static struct finding *unfit(const struct event_trouble *t, const char *why, const char *fix)
{
	return found(t->event, "the {0} at {1} cannot be registered: {2}", fix,
		     BYTES(NUMBER(t->event, length)), HEX(NUMBER(t->event, addr)), PHRASE(why),
		     HEX(NUMBER(t->event, mapping_addr)), INT(NUMBER(t->event, fd)),
		     STR(TEXT(t->event, dev)), HEX(NUMBER(t->event, iova)));
}

struct finding *unfit_mapping(struct event_trouble *t)
{
	if (NUMBER(t->event, error) != EFAULT || is_dmabuf(t->event))
		return NULL;
	switch (NUMBER(t->event, mapping)) {
	case MAPPING_NONE:
		return unfit(
			t, "nothing is mapped at {3}",
			"Check the address and the length, and that the buffer has not been freed.");
	case MAPPING_NO_ACCESS:
		return unfit(
			t,
			"the mapping at {3} allows no access, like a guard page or a GPU's memory",
			"Check the address and the length. " GPU_FIX);
	case MAPPING_DEVICE:
		return unfit(t,
			     "the mapping at {3} is a device's memory, which has no pages to pin",
			     GPU_FIX);
	case MAPPING_READ_ONLY:
		if (!asks_for(t->event, WRITES))
			return unfit(
				t,
				"the mapping at {3} is read-only, and this kernel pins it only if it could be made writable",
				"Map it with MAP_PRIVATE or PROT_WRITE, or copy the data to a buffer.");
		return unfit(
			t,
			"the mapping at {3} is read-only, and the access flags ask to write to it",
			"Leave the write flags out, or make the memory writable.");
	case MAPPING_FILE:
		return unfit(
			t,
			"the mapping at {3} is of a file, which is too short, has no room, or may not be pinned",
			"Make the file as long as the mapping, and see that its file system has room. Since "
			"Linux 6.5 only tmpfs and hugetlbfs allow a shared, writable one to be pinned.");
	case MAPPING_ANONYMOUS:
		return NULL;
	default:
		return unfit(t,
			     "some of the memory is not mapped, or is read-only and to be written",
			     "Check the address, the length and the memory's protection. " GPU_FIX);
	}
}

struct finding *unfit_range(struct event_trouble *t)
{
	uint64_t addr = NUMBER(t->event, addr), length = NUMBER(t->event, length);

	if (NUMBER(t->event, error) != EINVAL || asks_for(t->event, IBV_ACCESS_ON_DEMAND))
		return NULL;
	if (!length)
		return unfit(t, "a region cannot be empty",
			     "Skip the registration: a request of no bytes needs no key.");
	if (addr + length < addr && NUMBER(t->event, addr) != RDMA_ABSENT)
		return unfit(t, "the range passes the end of the address space",
			     "Check the length: it may be a negative number.");
	if (NUMBER(t->event, addr) != RDMA_ABSENT && NUMBER(t->event, iova) != RDMA_ABSENT &&
	    (addr - NUMBER(t->event, iova)) % SMALLEST_PAGE)
		return unfit(t, "its iova {6} is at another offset within its page",
			     "Align the buffer to a page, or give the iova the same offset.");
	return NULL;
}

struct finding *unfit_dmabuf(struct event_trouble *t)
{
	int error = NUMBER(t->event, error);

	if (!is_dmabuf(t->event))
		return NULL;
	if (error == EBADF)
		return unfit(t, "descriptor {4} is not open",
			     "Keep the dma-buf's descriptor open until it is registered.");
	if (error == EOPNOTSUPP || error == EPROTONOSUPPORT)
		return unfit(
			t, "the driver of {5} takes no dma-buf",
			"Use Linux 5.12 or later and a driver that has the call, or register the memory with ibv_reg_mr.");
	return NULL;
}

struct finding *no_paging_on_demand(struct event_trouble *t)
{
	const struct event *opening = limits_of(t->q, t->event);
	int error = NUMBER(t->event, error);

	/* Older kernels say EINVAL. That has other causes where the driver may support paging. */
	if (!asks_for(t->event, IBV_ACCESS_ON_DEMAND) ||
	    (error != EOPNOTSUPP &&
	     (error != EINVAL || !opening || provider_of(opening)->may_page_on_demand)))
		return NULL;
	return unfit(
		t, "{5} refuses on-demand paging for it",
		"Leave IBV_ACCESS_ON_DEMAND out, unless `ibv_devinfo -v` shows it among the odp_caps.");
}
