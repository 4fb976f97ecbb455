// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <unistd.h>

#include <libibverbs/trace_catalogue.h>

#include "backend.h"

#define LIVE_EVENTS "rdma_core_*:live_*"
#define WRITE_PATIENCE_US (120 * G_USEC_PER_SEC)
/*
 * The stop has written all that can be. Before LTTng 2.15, the rest never ends if a process was
 * killed in the middle of an event.
 */
#define DESTROY_PATIENCE_MS 10000
/* For the metadata and the notes. */
#define RESERVED_SIZE (256 * KIB)
/* At --max-size, LTTng writes over the oldest of these. */
#define FILES_PER_STREAM 4
/* Of enum lttng_trace_format. */
#define TRACE_FORMAT_CTF_1_8 1

static struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST, .buf_type = LTTNG_BUFFER_PER_UID };
static const char *name;
static struct lttng_handle *handle;
static struct lttng_process_attr_tracker_handle *tracker;

/*
 * From 2.15 the default is CTF 2, which an older relay or babeltrace2 cannot take.
 * The library may be newer than our headers, so this needs nothing from them.
 */
static void ask_for_ctf_1_8(struct lttng_session_descriptor *descriptor)
{
	int (*set_format)(struct lttng_session_descriptor * descriptor, int format) =
		lttng_ctl_find("lttng_session_descriptor_set_trace_format");

	if (set_format)
		set_format(descriptor, TRACE_FORMAT_CTF_1_8);
}

static int create(const struct settings *settings)
{
	char *folder = settings->folder ? realpath(settings->folder, NULL) : NULL;
	struct lttng_session_descriptor *descriptor;
	enum lttng_error_code code;

	if (settings->relay_url)
		descriptor =
			(settings->flight ? CTL(lttng_session_descriptor_snapshot_network_create) :
					    CTL(lttng_session_descriptor_network_create))(
				settings->name, settings->relay_url, NULL);
	else
		descriptor = (settings->flight ?
				      CTL(lttng_session_descriptor_snapshot_local_create) :
				      CTL(lttng_session_descriptor_local_create))(settings->name,
										  folder ?: "");
	free(folder);
	if (!descriptor)
		return -LTTNG_ERR_INVALID;
	ask_for_ctf_1_8(descriptor);
	code = CTL(lttng_create_session_ext)(descriptor);
	CTL(lttng_session_descriptor_destroy)(descriptor);
	if (code != LTTNG_OK)
		return -code;
	name = settings->name;
	handle = CTL(lttng_create_handle)(name, &domain);
	return 0;
}

/* What the streams may take of so much room, of which their indexes need up to 2%. */
static uint64_t room_for_streams(uint64_t room)
{
	return (room - MIN(room, RESERVED_SIZE)) / 16 * 15;
}

/* The size of each file of a channel that gets so many quarters of --max-size. */
static uint64_t file_size(const struct settings *settings, unsigned int quarters)
{
	return room_for_streams(settings->max_size) / 4 * quarters / sysconf(_SC_NPROCESSORS_CONF) /
	       FILES_PER_STREAM;
}

bool session_check_max_size(const struct settings *settings, struct fault *fault)
{
	return !settings->max_size || file_size(settings, 1) >= (uint64_t)getpagesize() ||
	       fault_set(
		       fault, "Give a larger --max-size, or use the ring.",
		       "--max-size is too small for LTTng's files, of which each CPU has its own");
}

static void limit_channel(struct lttng_channel_attr *attr, uint64_t file_bytes)
{
	/* Smaller packets fill a file better. */
	while (attr->subbuf_size > MAX(file_bytes / 4, (uint64_t)getpagesize())) {
		attr->subbuf_size /= 2;
		attr->num_subbuf *= 2;
	}
	/* A snapshot has its own limit. */
	if (attr->overwrite)
		return;
	attr->tracefile_size = file_bytes;
	attr->tracefile_count = FILES_PER_STREAM;
}

static int add_channel(const struct settings *settings, const char *channel_name, uint64_t size,
		       unsigned int quarters)
{
	static const enum lttng_event_context_type contexts[] = { LTTNG_EVENT_CONTEXT_VPID,
								  LTTNG_EVENT_CONTEXT_VTID,
								  LTTNG_EVENT_CONTEXT_PID_NS };
	struct lttng_channel *channel = CTL(lttng_channel_create)(&domain);
	size_t i;
	int ret;

	g_strlcpy(channel->name, channel_name, sizeof(channel->name));
	/* LTTng 2.13 ignores this, and 2.16 records nothing without it. */
	channel->enabled = 1;
	channel->attr.overwrite = settings->flight;
	channel->attr.num_subbuf = size > 256 * KIB ? 8 : 4;
	channel->attr.subbuf_size = size / channel->attr.num_subbuf;
	/* Should everything be killed at once, only the last second is lost. */
	channel->attr.switch_timer_interval = settings->flight ? 0 : G_USEC_PER_SEC;
	if (settings->max_size)
		limit_channel(&channel->attr, file_size(settings, quarters));
	CTL(lttng_channel_set_monitor_timer_interval)(channel, 0);
	ret = CTL(lttng_enable_channel)(handle, channel);
	CTL(lttng_channel_destroy)(channel);

	for (i = 0; ret >= 0 && i < G_N_ELEMENTS(contexts); i++)
		ret = CTL(lttng_add_context)(handle,
					     &(struct lttng_event_context){ .ctx = contexts[i] },
					     NULL, channel_name);
	return MIN(ret, 0);
}

struct rule {
	const char *channel, *pattern, *except, *filter;
	enum lttng_loglevel_type levels;
	int level;
};

static int add_rule(struct rule rule)
{
	struct lttng_event *event = CTL(lttng_event_create)();
	int ret;

	g_strlcpy(event->name, rule.pattern, sizeof(event->name));
	event->type = LTTNG_EVENT_TRACEPOINT;
	event->loglevel_type = rule.levels;
	event->loglevel = rule.level;
	ret = CTL(lttng_enable_event_with_exclusions)(handle, event, rule.channel, rule.filter,
						      !!rule.except, (char **)&rule.except);
	CTL(lttng_event_destroy)(event);
	return ret == -LTTNG_ERR_UST_EVENT_ENABLED ? 0 : MIN(ret, 0);
}

static int add_rules(const struct settings *settings, struct rule rule)
{
	int ret = 0;
	guint i;

	for (i = 0; !ret && i < settings->events->len; i++) {
		rule.pattern = settings->events->pdata[i];
		ret = add_rule(rule);
	}
	return ret;
}

/* A flood of requests must not cost the rare events that explain them, so each has a channel. */
static int add_objects(const struct settings *settings)
{
	struct rule rule = { .channel = "objects",
			     .except = settings->flight ? LIVE_EVENTS : NULL,
			     .levels = LTTNG_EVENT_LOGLEVEL_RANGE,
			     .level = MIN(settings->level, RDMA_LEVEL_INFO) };
	unsigned int quarters = settings->level < RDMA_LEVEL_DEBUG ? 4 : 1;
	int ret = add_channel(settings, rule.channel, settings->buffers.objects, quarters);

	return ret ?: add_rules(settings, rule);
}

static int add_requests(const struct settings *settings)
{
	struct rule rule = { .channel = "requests", .levels = LTTNG_EVENT_LOGLEVEL_SINGLE };
	int ret;

	if (settings->level < RDMA_LEVEL_DEBUG)
		return 0;
	ret = add_channel(settings, rule.channel, settings->buffers.requests, 3);
	for (rule.level = RDMA_LEVEL_DEBUG_LINE; !ret && rule.level <= RDMA_LEVEL_DEBUG;
	     rule.level++)
		ret = add_rules(settings, rule);
	return ret;
}

static int add_state(const struct settings *settings)
{
	struct rule rule = { .channel = "state", .pattern = LIVE_EVENTS, .level = -1 };

	if (!settings->flight)
		return 0;
	return add_channel(settings, rule.channel, settings->buffers.state, 1) ?: add_rule(rule);
}

static int exclude_everyone(void)
{
	enum lttng_error_code code = CTL(lttng_session_get_tracker_handle)(
		name, LTTNG_DOMAIN_UST, LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID, &tracker);

	if (code != LTTNG_OK)
		return -code;
	if (CTL(lttng_process_attr_tracker_handle_set_tracking_policy)(
		    tracker, LTTNG_TRACKING_POLICY_INCLUDE_SET))
		return -LTTNG_ERR_UST_ENABLE_FAIL;
	return 0;
}

bool session_start(const struct settings *settings, struct fault *fault)
{
	int ret = create(settings)		 ?:
			  add_objects(settings)	 ?:
			  add_requests(settings) ?:
			  add_state(settings)	 ?:
						   exclude_everyone();

	if (!ret) {
		ret = CTL(lttng_start_tracing)(name);
		return ret >= 0 || fault_set(fault, "Run `rdma-trace doctor`.",
					     "LTTng did not start: %s", CTL(lttng_strerror)(ret));
	}
	if (settings->relay && (!name || ret == -LTTNG_ERR_RELAYD_CONNECT_FAIL))
		return fault_set(fault, FIX_RELAY, "cannot reach lttng-relayd at %s",
				 settings->relay);
	return fault_set(fault, "Run `rdma-trace doctor`.", "LTTng refused the session: %s",
			 CTL(lttng_strerror)(ret));
}

int session_add_process(pid_t pid)
{
	if (CTL(lttng_process_attr_virtual_process_id_tracker_handle_add_pid)(tracker, pid) < 0)
		return -LTTNG_ERR_NO_SESSIOND;
	return 0;
}

void session_remove_process(pid_t pid)
{
	CTL(lttng_process_attr_virtual_process_id_tracker_handle_remove_pid)(tracker, pid);
}

void session_dump_state(void)
{
	CTL(lttng_regenerate_statedump)(name);
}

/* LTTng's own wait has no end, and sleeps for 200 ms at a time. */
static int stop(const char *session)
{
	gint64 deadline = g_get_monotonic_time() + WRITE_PATIENCE_US;
	int ret = CTL(lttng_stop_tracing_no_wait)(session);
	gulong pause = 2000;

	if (ret < 0 && ret != -LTTNG_ERR_TRACE_ALREADY_STOPPED)
		return ret;
	while ((ret = CTL(lttng_data_pending)(session)) > 0) {
		if (g_get_monotonic_time() > deadline)
			return -LTTNG_ERR_UST_STOP_FAIL;
		recorder_say_busy();
		g_usleep(pause);
		pause = MIN(2 * pause, 200000);
	}
	return ret;
}

int session_stop(void)
{
	return stop(name);
}

/* A size of 0 is no limit. */
static int snapshot_within(uint64_t size)
{
	struct lttng_snapshot_output *output = CTL(lttng_snapshot_output_create)();
	int ret;

	CTL(lttng_snapshot_output_set_size)(size, output);
	ret = CTL(lttng_snapshot_record)(name, output, 0);
	CTL(lttng_snapshot_output_destroy)(output);
	return ret;
}

int session_snapshot(const struct settings *settings)
{
	uint64_t limit = room_for_streams(settings->max_size);
	uint64_t room = settings->folder ? room_for_streams(room_in(settings->folder)) : 0;
	int ret = -LTTNG_ERR_MAX_SIZE_INVALID;

	/* The metadata is written last, so the streams must leave room for it. */
	if (room && (!limit || room < limit))
		ret = snapshot_within(room);
	/* LTTng wants room for a full packet of each stream, though most are nearly empty. */
	if (ret == -LTTNG_ERR_MAX_SIZE_INVALID)
		ret = snapshot_within(limit);
	return MIN(ret, 0);
}

int64_t session_lost_events(void)
{
	struct lttng_channel *channels = NULL;
	int i, count = CTL(lttng_list_channels)(handle, &channels);
	int64_t total = count < 0 ? -1 : 0;
	uint64_t lost;

	for (i = 0; i < count; i++)
		if (!CTL(lttng_channel_get_discarded_event_count)(&channels[i], &lost))
			total += lost;
	free(channels);
	return total;
}

/* Only here does rdma-trace load LTTng-UST, whose constructor registers with the daemon. */
bool session_write_line(const char *line)
{
	struct rule rule = { .channel = "objects",
			     .pattern = "lttng_ust_tracef:event",
			     .filter = "msg == \"" NOTES_NAME " *\"",
			     .level = -1 };
	void (*tracef)(const char *format, ...);
	void *library;

	if (add_rule(rule) || session_add_process(getpid()))
		return false;
	library = dlopen("liblttng-ust.so.1", RTLD_NOW);
	tracef = library ? dlsym(library, "lttng_ust__tracef") : NULL;
	if (tracef)
		tracef(NOTES_NAME " %s", line);
	return tracef;
}

static void destroy(const char *session)
{
	struct lttng_destruction_handle *destruction = NULL;

	if (CTL(lttng_destroy_session_ext)(session, &destruction) == LTTNG_OK)
		CTL(lttng_destruction_handle_wait_for_completion)(destruction, DESTROY_PATIENCE_MS);
	CTL(lttng_destruction_handle_destroy)(destruction);
}

void session_destroy(void)
{
	if (name)
		destroy(name);
	name = NULL;
}

void session_finish_stale(const char *session)
{
	stop(session);
	destroy(session);
}
