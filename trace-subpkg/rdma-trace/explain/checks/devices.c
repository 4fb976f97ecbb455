// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * no-device and not-supported. A program that finds no device has no events, so
 * `rdma-trace record` notes what is missing.
 */
#include "explain/checks.h"
#include "ctf/notes.h"

/* By the words of missing_link() in system/devices.h. {0} is what lacks the link. */
static const struct link {
	const char *word, *phrase, *fix;
} links[] = {
	{ "driver", "the kernel has no RDMA device",
	  "Load the adapter's driver, or make a Soft-RoCE device with `rdma link add rxe0 type rxe netdev "
	  "INTERFACE`. In a container, check that its network namespace has the device." },
	{ "module", "the kernel has {0}, but the module ib_uverbs does not offer it to programs",
	  "Run `modprobe ib_uverbs`." },
	{ "node", "the device node {0} is missing",
	  "Give a container the nodes with `--device /dev/infiniband`, or a device plug-in. Elsewhere, udev makes them." },
	{ "permission", "the process may not open {0}",
	  "Let the user read and write the node, as rdma-core's udev rules do. In a container, allow it with `--device`." },
	{ "provider", "libibverbs has no provider library for {0}",
	  "Install the providers that match libibverbs (Debian's ibverbs-providers), with their files in /etc/libibverbs.d." },
};

static const struct link *link_named(const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
		if (g_str_equal(links[i].word, word))
			return &links[i];
	return NULL;
}

static struct finding *lacking(const struct event *failed, const struct link *link,
			       const char *name)
{
	return found(failed, "no RDMA device could be opened: {1}", link->fix, STR(name),
		     PHRASE(link->phrase));
}

struct finding *found_no_device(struct notes_trouble *t)
{
	const struct link *link = link_named(t->notes->missing_link);
	struct finding *finding;

	if (!link || t->notes->processes->len || t->notes->untraced->len)
		return NULL;
	finding = lacking(NULL, link, t->notes->missing_for);
	finding->host = t->notes->host;
	return finding;
}

struct finding *cannot_open_device(struct event_trouble *t)
{
	const GPtrArray *recordings = t->q->recordings;
	bool verbs = event_is(t->event, EV(open_device_failed));
	const char *node = verbs ? "its node in /dev/infiniband" : "/dev/infiniband/rdma_cm";
	int error = NUMBER(t->event, error);

	if (error != EACCES && error != EPERM && error != ENOENT && error != ENODEV &&
	    error != ENXIO)
		return NULL;
	for (guint i = 0; recordings && i < recordings->len; i++) {
		const struct notes *notes = recordings->pdata[i];
		const struct link *link = link_named(notes->missing_link);

		if (link && g_str_equal(notes->host, t->process->host->name))
			return lacking(t->event, link, notes->missing_for);
	}
	if (error == EACCES || error == EPERM)
		return lacking(t->event, link_named("permission"), node);
	if (verbs)
		return found_variant(
			1, t->event,
			"{0} could not be opened: its node in /dev/infiniband is missing, or its driver has gone",
			link_named("node")->fix, STR(TEXT(t->event, dev)));
	return found_variant(
		2, t->event, "librdmacm found no device, or no /dev/infiniband/rdma_cm",
		"Run `modprobe rdma_ucm`, and give a container that node too. `ibv_devices` must list a device.");
}

struct finding *no_device_at_address(struct event_trouble *t)
{
	if (!event_is(t->event, EV_CM(bind_addr_failed)) || NUMBER(t->event, error) != ENODEV)
		return NULL;
	return found(t->event, "no RDMA device has the interface with the address {0}",
		     "Bind to the address of an interface that `rdma link` shows.",
		     STR(TEXT(t->event, src_addr)));
}

struct finding *lacks_feature(struct event_trouble *t)
{
	if (probe_of(t->event) != PROBE_FEATURE)
		return NULL;
	return found(t->event,
		     "{0}: the driver[ of {1}] lacks that call, or one of the options in it",
		     "Set the program to do without it, or choose another device or transport. "
		     "`ibv_devinfo -v` lists what a device has.",
		     FAILURE(t->event), STR(TEXT(t->event, dev)));
}
