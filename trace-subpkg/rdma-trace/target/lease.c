// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "lease.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <trace-subpkg/abi/live.h>

#include "seccomp.h"
#include "system/address_space.h"

#define BEAT_MS (LEASE_MS / 12)
/* A busy program takes the lease within this, so that the first answer can show it. */
#define TAKING_MS 100
#define ENDING_US G_TIME_SPAN_SECOND

#define AT(member) offsetof(struct attachment, member)
#define IN_LEASE(holder, member) \
	(AT(leases) + (holder)->kind * sizeof(struct lease) + offsetof(struct lease, member))

static bool read_block(const struct holder *holder, struct attachment *block)
{
	return TARGET_GET(&holder->target,
			  holder->target.root + offsetof(struct live_root, attachment), block);
}

static void request(const struct holder *holder, uint8_t what)
{
	static const int32_t awake = 1;
	size_t low_byte = G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof(awake) - 1 : 0;
	uint32_t now = lease_clock();

	target_write(&holder->target, IN_LEASE(holder, asked_at), &now, sizeof(now));
	target_write(&holder->target, IN_LEASE(holder, request), &what, 1);
	target_write(&holder->target, AT(awake) + low_byte, (const char *)&awake + low_byte, 1);
}

/* A killed tool leaves its last heartbeat behind, so only one that changes counts. */
static bool is_held_by_another(const struct holder *holder, const struct lease *first)
{
	struct attachment later;

	if (!first->heartbeat)
		return false;
	g_usleep(G_TIME_SPAN_MILLISECOND * 3 * BEAT_MS);
	return read_block(holder, &later) && later.leases[holder->kind].heartbeat &&
	       later.leases[holder->kind].heartbeat != first->heartbeat;
}

static void write_heartbeat(const struct holder *holder, uint32_t beat)
{
	target_write(&holder->target, IN_LEASE(holder, heartbeat), &beat, sizeof(beat));
}

static bool has_room(const struct holder *holder, struct fault *fault)
{
	uint64_t room = address_space_room(holder->target.status.pid);
	struct live_root root;

	/* Segments double, so the counters of an object take up to two slots. */
	if (room && (holder->kind == LEASE_RING ||
		     (TARGET_GET(&holder->target, holder->target.root, &root) &&
		      root.objects.count <= room / (2 * COUNTERS_SLOT_SIZE))))
		return true;
	return fault_set(fault, "Raise its limit with `prlimit --as`, or use `rdma-trace dump`.",
			 "is too close to its limit on address space (ulimit -v)");
}

static bool is_allowed_there(const struct target *target, struct fault *fault)
{
	g_autofree char *path = target_path(target, "root" NO_ATTACH_FILE);

	return access(path, F_OK) ||
	       fault_set(fault,
			 "Ask the administrator, or start the program under rdma-trace record.",
			 "may not be attached to: " NO_ATTACH_FILE " exists where it runs");
}

static bool report_obstacle(struct lease_report *report, struct fault *fault)
{
	g_strlcpy(report->obstacle, fault->cause, sizeof(report->obstacle));
	g_strlcpy(report->fix, fault->fix, sizeof(report->fix));
	fault_clear(fault);
	return false;
}

static bool take(struct holder *holder, struct lease_report *report, struct attachment *block,
		 struct seccomp_check *filters)
{
	char recorder[sizeof(block->recorder)] = "@";
	struct fault fault = {};

	report->library = target_find_root(&holder->target);
	if (report->library != TARGET_HAS_LIBRARY || !read_block(holder, block))
		return false;
	report->is_refused = !block->leases[holder->kind].offered;
	if (report->is_refused)
		return false;
	if (!is_allowed_there(&holder->target, &fault) || !has_room(holder, &fault) ||
	    !seccomp_allows(filters, &fault))
		return report_obstacle(report, &fault);
	/* Any number of tools can read the counters. */
	if (holder->kind == LEASE_COUNTERS)
		return true;
	report->is_taken = is_held_by_another(holder, &block->leases[holder->kind]);
	if (report->is_taken)
		return false;
	g_strlcat(recorder, holder->recorder, sizeof(recorder));
	target_write(&holder->target, AT(recorder), recorder, sizeof(recorder));
	target_write(&holder->target, AT(key), holder->key, sizeof(holder->key));
	return true;
}

/* Updates the report. False once the process is gone, or another tool has the lease. */
static bool update_report(const struct holder *holder, struct lease_report *report,
			  struct attachment *block)
{
	uint8_t lapses = block->leases[holder->kind].lapses;
	const struct lease *lease = &block->leases[holder->kind];

	report->is_gone = !read_block(holder, block);
	if (report->is_gone)
		return false;
	report->is_taken = holder->kind == LEASE_RING &&
			   memcmp(block->key, holder->key, sizeof(block->key)) != 0;
	report->lapses += (uint8_t)(lease->lapses - lapses);
	/* Until the process has seen a request, the state may be an earlier tool's. */
	if (!lease->request)
		report->state = lease->state;
	return !report->is_taken;
}

/* A program may add a filter at any time. Counters that are on need no more system calls. */
static bool is_still_safe(const struct holder *holder, struct lease_report *report,
			  struct seccomp_check *filters)
{
	struct fault fault = {};

	if ((holder->kind == LEASE_COUNTERS && report->state == LEASE_HELD) ||
	    seccomp_still_allows(filters, &fault))
		return true;
	request(holder, LEASE_ABANDON);
	write_heartbeat(holder, 0);
	return report_obstacle(report, &fault);
}

static void hold(FILE *results, void *data)
{
	struct holder *holder = data;
	struct lease_report *report = (struct lease_report *)holder->report;
	uint32_t beat = g_rand_int(g_rand_new());
	struct attachment block;
	struct seccomp_check filters = { &holder->target, holder->kind };
	bool holds = take(holder, report, &block, &filters);
	enum subprocess_call call = SUBPROCESS_QUIET;
	bool is_first = true, is_shared = false;

	for (; call != SUBPROCESS_DISMISSED; is_first = false) {
		if (holds) {
			is_shared = !is_first && block.leases[holder->kind].heartbeat != beat;
			write_heartbeat(holder, beat += 1 + (beat == UINT32_MAX));
			request(holder, LEASE_RENEW);
		}
		for (int ms = 0; is_first && holds && !report->state && ms < TAKING_MS; ms++) {
			g_usleep(G_TIME_SPAN_MILLISECOND);
			holds = update_report(holder, report, &block);
		}
		call = subprocess_listen(results, BEAT_MS);
		holds = holds && update_report(holder, report, &block) &&
			is_still_safe(holder, report, &filters);
		if (call == SUBPROCESS_ASKED && report->library != TARGET_NO_VERBS)
			holder->answer(&holder->target, results);
		if (call == SUBPROCESS_ASKED)
			subprocess_answer(results);
	}
	if (holds && !is_shared && block.leases[holder->kind].heartbeat == beat) {
		request(holder, LEASE_END);
		write_heartbeat(holder, 0);
	}
}

bool lease_begin(struct holder *holder, pid_t pid, struct fault *fault)
{
	struct subprocess_work work = { hold, holder };
	void *report;

	if (!attaching_is_allowed(fault) || !target_open(&holder->target, pid, fault))
		return false;
	work.keep[0] = holder->target.folder;
	work.keep[1] = holder->target.memory;
	report = mmap(NULL, sizeof(*holder->report), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	holder->report = report;
	if (report == MAP_FAILED || getrandom(holder->key, sizeof(holder->key), 0) < 0)
		fault_set(fault, "Try again.", "cannot attach to process %d: %s", pid,
			  g_strerror(errno));
	else if (subprocess_start(&holder->subprocess, &work, fault))
		return true;
	if (report != MAP_FAILED)
		munmap(report, sizeof(*holder->report));
	target_close(&holder->target);
	return false;
}

struct lease_report lease_end(struct holder *holder)
{
	struct lease_report report;
	bool whole;

	g_bytes_unref(
		subprocess_finish(&holder->subprocess, g_get_monotonic_time() + ENDING_US, &whole));
	report = *holder->report;
	munmap((void *)holder->report, sizeof(report));
	target_close(&holder->target);
	return report;
}

bool lease_check(const struct holder *holder, struct fault *fault)
{
	const struct process_status *process = &holder->target.status;
	struct lease_report report = *holder->report;
	const char *fix, *cause;

	if (report.library == TARGET_NO_VERBS) {
		cause = "has not loaded libibverbs";
		fix = "Name the process that uses RDMA: it may be a child of this one.";
	} else if (report.library == TARGET_NO_LIBRARY) {
		cause = "has not loaded the trace library";
		fix = "It has opened no device, was started with RDMA_CORE_TRACE=off or before "
		      "rdma-core-trace was installed, or uses another rdma-core. `rdma-trace dump` "
		      "still shows what the kernel knows.";
	} else if (report.library == TARGET_OTHER_LIBRARY) {
		cause = "has the trace library of another release";
		fix = "Use the rdma-trace of that release, or start the program again.";
	} else if (report.obstacle[0]) {
		cause = report.obstacle;
		fix = report.fix;
	} else if (report.state == LEASE_FAILED) {
		cause = "could not join the recording";
		fix = "It may lack free descriptors, or a sandbox keeps it from the recorder's socket. "
		      "`rdma-trace dump` needs nothing of it.";
	} else {
		return true;
	}
	return fault_set(fault, fix, "process %d (%s) %s", process->pid, process->name, cause);
}
