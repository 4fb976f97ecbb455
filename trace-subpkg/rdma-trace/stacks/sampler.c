// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A sleeping thread is read through /proc. A running one must be stopped, and a stop can cut
 * short a long write that it is just making. So only a thread that has run for a while without
 * blocking is stopped. One that blocks often is soon found asleep.
 */
#include "sampler.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "python.h"
#include "system/subprocess.h"
#include "target/core.h"
#include "target/stop.h"
#include "unwind.h"

#define UNBLOCKED_US (30 * G_TIME_SPAN_MILLISECOND)
/* How long each round waits for a thread to sleep, or to have run that long; and how often it looks. */
#define ROUND_US (45 * G_TIME_SPAN_MILLISECOND)
#define RETRY_US (3 * G_TIME_SPAN_MILLISECOND)

/* As fractions of the pause. They are uneven, so that a periodic program is not always caught alike. */
static const double round_times[] = { 0, 0.21, 0.47, 0.64, 0.9 };

struct switches {
	uint64_t blocked, preempted;
};

struct sampled_thread {
	struct thread thread;
	/* As they were when it was first seen after it last blocked, and the time of that. */
	struct switches switches;
	int64_t cpu_ns, since;
	/* Its last sample; and whether it was asleep then, and has not woken. */
	GArray *frames;
	bool sleeps_on;
};

struct sampler {
	const struct sampling *sampling;
	FILE *results;
	struct unwinder *unwinder;
	guint modules_sent;
	/* An id to its struct sampled_thread. */
	GHashTable *threads;
	struct thread_copy copy;
};

static struct switches switches_of(const struct target *target, pid_t thread)
{
	g_autofree char *status = target_thread_file(target, thread, "status");
	const char *at = status ? strstr(status, "\nvoluntary_ctxt_switches:") : NULL;
	struct switches switches = {};

	if (at)
		(void)!sscanf(at, "%*s %" SCNu64 " %*s %" SCNu64, &switches.blocked,
			      &switches.preempted);
	return switches;
}

static void copy_stack(const struct unwinder *u, struct thread_copy *copy)
{
	uint64_t sp = copy->registers[REGISTER_SP];
	ssize_t size = u->target->ops->read(u->target, sp, copy->stack,
					    unwinder_reach(u, sp, sizeof(copy->stack)));

	copy->size = MAX(size, 0);
}

/* The file ends with the stack pointer and the program counter, unless the thread runs. */
static bool copy_asleep(const struct unwinder *u, const struct sampled_thread *t,
			struct thread_copy *copy)
{
	const struct target *target = u->target;
	g_autofree char *call = target_thread_file(target, t->thread.id, "syscall"), *again = NULL;
	g_auto(GStrv) words = g_strsplit(call ?: "", " ", 0);
	guint count = g_strv_length(words);

	if (count < 3)
		return false;
	copy->registers[REGISTER_SP] = g_ascii_strtoull(words[count - 2], NULL, 16);
	copy->pc = g_ascii_strtoull(words[count - 1], NULL, 16);
	copy->known = UINT32_C(1) << REGISTER_SP;
	copy_stack(u, copy);
	again = target_thread_file(target, t->thread.id, "syscall");
	return copy->pc && !g_strcmp0(call, again) &&
	       switches_of(target, t->thread.id).blocked == t->switches.blocked;
}

/* They are as ptrace and a core file have them. */
static void take_registers(struct thread_copy *copy, const void *registers)
{
#if defined(__x86_64__) && defined(__LP64__)
	const struct user_regs_struct *r = registers;

	copy->pc = r->rip;
	/* The rule that unwinds a PLT entry reads rip as a register. */
	memcpy(copy->registers,
	       (uint64_t[]){ r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp, r->r8,
			     r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->rip },
	       17 * sizeof(uint64_t));
	copy->known = 0x1ffff;
#elif defined(__aarch64__)
	memcpy(copy->registers, registers, sizeof(copy->registers));
	copy->pc = ((const struct user_regs_struct *)registers)->pc;
	copy->known = UINT32_MAX;
#endif
}

static bool copy_running(const struct unwinder *u, pid_t thread, struct thread_copy *copy)
{
#ifdef CAN_STOP_THREADS
	struct stop stop;

	/* So that no page fault lengthens the stop. */
	memset(copy->stack, 0, sizeof(copy->stack));
	if (!stop_begin(&stop, thread))
		return false;
	take_registers(copy, &stop.registers);
	copy_stack(u, copy);
	stop_end(&stop, false);
	/* On a busy host, this process has taken the thread's processor. */
	sched_yield();
	return true;
#else
	return false;
#endif
}

static guint count_changed(const GArray *before, const GArray *now)
{
	guint same = 0;

	while (before && same < MIN(before->len, now->len) &&
	       g_array_index(before, struct unwound, before->len - 1 - same).digest ==
		       g_array_index(now, struct unwound, now->len - 1 - same).digest)
		same++;
	return before ? now->len - same : 0;
}

/* frames and python may be NULL. */
static void send_sample(struct sampler *s, const struct sampled_thread *t, const GArray *frames,
			GVariant *python)
{
	GVariantBuilder modules, places;

	g_variant_builder_init(&modules, G_VARIANT_TYPE("a(tttay)"));
	g_variant_builder_init(&places, G_VARIANT_TYPE("a(ut)"));
	while (s->modules_sent < s->unwinder->modules->len) {
		const struct module *module = s->unwinder->modules->pdata[s->modules_sent++];

		g_variant_builder_add(&modules, "(ttt^ay)", module->fingerprint, module->start,
				      module->end, module->path);
	}
	for (guint i = 0; frames && i < frames->len; i++)
		g_variant_builder_add(&places, "(ut)",
				      g_array_index(frames, struct unwound, i).module,
				      g_array_index(frames, struct unwound, i).offset);
	results_add(s->results,
		    g_variant_new("(iua(tttay)a(ut)@" CALLS_TYPE ")", t->thread.id,
				  frames ? count_changed(t->frames, frames) : 0, &modules, &places,
				  python ?: g_variant_new(CALLS_TYPE, NULL)));
}

static void add_sample(struct sampler *s, struct sampled_thread *t)
{
	GArray *frames = unwind(s->unwinder, &s->copy);

	if (frames->len)
		send_sample(s, t, frames, NULL);
	g_clear_pointer(&t->frames, g_array_unref);
	t->frames = frames;
}

/* Returns false to be tried again. */
static bool try_sample(struct sampler *s, struct sampled_thread *t)
{
	const struct target *target = s->sampling->target;
	struct switches switches = switches_of(target, t->thread.id);
	int64_t now = g_get_monotonic_time();

	if (!t->since || switches.blocked != t->switches.blocked) {
		t->switches = switches;
		t->cpu_ns = t->thread.cpu_ns;
		t->since = now;
		t->sleeps_on = false;
	}
	if (t->thread.state != 'R' && t->sleeps_on) {
		send_sample(s, t, NULL, NULL);
	} else if (t->thread.state != 'R') {
		if (!copy_asleep(s->unwinder, t, &s->copy))
			return false;
		add_sample(s, t);
		t->sleeps_on = t->frames->len;
	} else if (t->sleeps_on) {
		/* It has woken, and the time since then counts. */
		t->since = 0;
		return false;
	} else if (!s->sampling->may_stop || now - t->since < UNBLOCKED_US ||
		   (t->thread.cpu_ns == t->cpu_ns && switches.preempted == t->switches.preempted)) {
		return false;
	} else if (copy_running(s->unwinder, t->thread.id, &s->copy)) {
		/* Our stop counts as blocking. */
		t->switches.blocked++;
		add_sample(s, t);
	}
	return true;
}

static void sample_all(struct sampler *s)
{
	const struct target *target = s->sampling->target;
	g_autoptr(GArray) threads = target->ops->threads(target);
	g_autoptr(GPtrArray) left = g_ptr_array_new();
	int64_t deadline;

	for (guint i = 0; i < threads->len; i++) {
		const struct thread *thread = &g_array_index(threads, struct thread, i);
		struct sampled_thread *t = g_hash_table_lookup(s->threads, &thread->id);

		if (!t) {
			t = g_new0(struct sampled_thread, 1);
			t->thread.id = thread->id;
			g_hash_table_insert(s->threads, &t->thread.id, t);
		}
		t->thread = *thread;
		if (!try_sample(s, t))
			g_ptr_array_add(left, t);
	}
	deadline = g_get_monotonic_time() + ROUND_US;
	while (left->len && g_get_monotonic_time() < deadline) {
		g_usleep(RETRY_US);
		for (guint i = left->len; i--;) {
			struct sampled_thread *t = left->pdata[i];

			if (!target_thread(target, &t->thread) || try_sample(s, t))
				g_ptr_array_remove_index_fast(left, i);
		}
	}
}

/* glibc keeps a thread's pthread_t at the top of its stack, but for the main thread's. */
static void add_python(uint64_t pthread, bool is_oldest, GVariant *calls, void *sampler)
{
	g_autoptr(GVariant) own = g_variant_ref_sink(calls);
	struct sampler *s = sampler;
	const struct mapping *stack = mapping_at(s->unwinder->mappings, pthread);
	const struct sampled_thread *t, *found = NULL;
	uint64_t nearest = 0;
	GHashTableIter all;

	g_hash_table_iter_init(&all, s->threads);
	while (stack && g_hash_table_iter_next(&all, NULL, (void **)&t)) {
		uint64_t sp = t->frames && t->frames->len ?
				      g_array_index(t->frames, struct unwound, 0).sp :
				      0;

		if (sp >= MAX(stack->start, nearest) && sp < pthread) {
			found = t;
			nearest = sp;
		}
	}
	if (!found && is_oldest)
		found = g_hash_table_lookup(s->threads, &s->sampling->target->status.pid);
	if (found && g_variant_n_children(own))
		send_sample(s, found, NULL, own);
}

static void sample_core(struct sampler *s)
{
	const struct target *target = s->sampling->target;
	g_autoptr(GArray) threads = target->ops->threads(target);

	for (guint i = 0; i < threads->len; i++) {
		struct sampled_thread t = { g_array_index(threads, struct thread, i) };

		take_registers(&s->copy, core_registers(target, t.thread.id));
		copy_stack(s->unwinder, &s->copy);
		add_sample(s, &t);
		g_array_unref(t.frames);
	}
}

/* The subprocess ends after this, so nothing is freed. */
void sample_stacks(FILE *results, void *data)
{
	static struct sampler s;
	int64_t start = g_get_monotonic_time();
	bool has_python = false;

	s.sampling = data;
	s.results = results;
	s.unwinder = unwinder_new(s.sampling->target);
	if (s.sampling->target->core) {
		sample_core(&s);
		return;
	}
	s.threads = g_hash_table_new(g_int_hash, g_int_equal);
	for (size_t i = 0; i < G_N_ELEMENTS(round_times); i++) {
		int64_t time = start + (int64_t)(round_times[i] * (double)s.sampling->pause_us);

		/* A round that is late by more than its own length is left out, but for the last. */
		if (i && i + 1 < G_N_ELEMENTS(round_times) &&
		    g_get_monotonic_time() > time + ROUND_US)
			continue;
		g_usleep(MAX(0, time - g_get_monotonic_time()));
		if (subprocess_is_orphan())
			return;
		sample_all(&s);
		subprocess_answer(results);
	}
	for (guint i = 0; i < s.unwinder->modules->len; i++)
		has_python |= is_python(s.unwinder->modules->pdata[i]);
	if (has_python)
		python_threads(s.sampling->target->status.pid, add_python, &s);
}
