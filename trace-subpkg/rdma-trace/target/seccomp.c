// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A tool that runs under the same filters as the process, as in its container, tries the calls
 * in a child of its own. A root tool with no filter reads the filters and evaluates them.
 */
#include "seccomp.h"

#include <linux/capability.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "filter.h"

#define FIX_FORBIDDEN "Use `rdma-trace dump`, which has it make no call."
#define FIX_UNKNOWN                                                                           \
	"Run rdma-trace in its container, or as root on the host; or use `rdma-trace dump`, " \
	"which has it make no call."
/* The number of filters is unknown: in strict mode, and before Linux 5.9. */
#define UNCOUNTED G_MAXINT

static uint64_t status_number(const char *status, const char *label, int base)
{
	const char *line = status ? strstr(status, label) : NULL;

	return line ? g_ascii_strtoull(line + strlen(label), NULL, base) : 0;
}

static int filters_in(const char *status)
{
	if (!status_number(status, "\nSeccomp:", 10))
		return 0;
	return (int)status_number(status, "\nSeccomp_filters:", 10) ?: UNCOUNTED;
}

static int filters_of_process(pid_t pid)
{
	g_autofree char *status = process_file(pid, "status", NULL);

	return filters_in(status);
}

/* 0 for a thread that has ended. */
static int filters_of_thread(const struct target *target, pid_t thread)
{
	g_autofree char *status = target_thread_file(target, thread, "status");

	return status && !strstr(status, "\nState:\tZ") ? filters_in(status) : 0;
}

/* Falls back to pid 1: what `docker exec` starts has no parent there, but has pid 1's filters. */
static pid_t common_ancestor(pid_t pid)
{
	struct process_status ancestor = { .parent = getpid() };

	while (process_find(ancestor.parent, &ancestor))
		if (process_descends_from(pid, ancestor.pid))
			return ancestor.pid;
	return 1;
}

/* How many filters the tool has, if the process inherited the same ones. Otherwise 0. */
static int shared_filters(const struct target *target)
{
	int own = filters_of_process(getpid());

	if (!own || own == UNCOUNTED ||
	    filters_of_process(common_ancestor(target->status.pid)) != own)
		return 0;
	return own;
}

static bool may_read_filters(void)
{
	g_autofree char *status = process_file(getpid(), "status", NULL);

	return !filters_in(status) && (status_number(status, "\nCapEff:", 16) >> CAP_SYS_ADMIN & 1);
}

/* Makes the call in a child. Invalid arguments do not matter, as filters run before that check. */
static bool survives(const struct attachment_call *call)
{
	long with[CALL_ARGUMENTS];
	pid_t child;
	int status;

	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (child)
		return child > 0 && waitpid(child, &status, 0) == child && !status;
	for (int i = 0; i < CALL_ARGUMENTS; i++)
		with[i] = i < call->count ? call->arguments[i] : ANY;
	/* No core file. */
	prctl(PR_SET_DUMPABLE, 0);
	syscall(call->number, with[0], with[1], with[2], with[3], with[4], with[5]);
	_exit(0);
}

/* With no filters given, it tries the calls under the tool's own. */
static bool allow_calls(enum lease_kind kind, const GPtrArray *filters, uint32_t arch,
			struct fault *fault)
{
	for (size_t i = 0; i < G_N_ELEMENTS(attachment_calls); i++) {
		const struct attachment_call *call = &attachment_calls[i];

		if ((kind == LEASE_RING || !call->is_for_ring) &&
		    !(filters ? filters_spare(filters, arch, call) : survives(call)))
			return fault_set(fault, FIX_FORBIDDEN,
					 "has a seccomp filter that forbids %s(), which it needs "
					 "for this",
					 call->name);
	}
	return true;
}

static bool read_and_allow(const struct seccomp_check *check, pid_t thread, struct fault *fault)
{
	uint32_t arch = 0;
	g_autoptr(GPtrArray) filters =
		may_read_filters() ? filters_read(check->target, thread, &arch) : NULL;

	if (filters)
		return allow_calls(check->kind, filters, arch, fault);
	return !filters_of_thread(check->target, thread) ||
	       fault_set(fault, FIX_UNKNOWN,
			 "has a seccomp filter that cannot be read from here, and that might kill "
			 "it for a system call of ours");
}

/* Checks the threads that have more than `known` filters. */
static bool allows_above(struct seccomp_check *check, int known, struct fault *fault)
{
	g_autoptr(GArray) threads = check->target->ops->threads(check->target);
	int shared = -1;
	bool has_tried = false;

	for (guint i = 0; i < threads->len; i++) {
		pid_t thread = g_array_index(threads, struct thread, i).id;
		int count = filters_of_thread(check->target, thread);

		if (count <= known)
			continue;
		shared = shared < 0 ? shared_filters(check->target) : shared;
		if (count == shared ? !has_tried && !allow_calls(check->kind, NULL, 0, fault) :
				      !read_and_allow(check, thread, fault))
			return false;
		has_tried |= count == shared;
		check->most_filters = MAX(check->most_filters, count);
	}
	return true;
}

bool seccomp_allows(struct seccomp_check *check, struct fault *fault)
{
	return allows_above(check, 0, fault);
}

bool seccomp_still_allows(struct seccomp_check *check, struct fault *fault)
{
	/* One `top` has a lease in each process, and cannot look at all their threads all the time. */
	if (check->kind == LEASE_COUNTERS &&
	    filters_of_process(check->target->status.pid) <= check->most_filters)
		return true;
	return allows_above(check, check->most_filters, fault);
}
