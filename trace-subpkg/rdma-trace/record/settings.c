// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <unistd.h>

#include <libibverbs/trace_mode.h>
#include <trace-subpkg/lttng/module.h>

#include "arguments.h"
#include "collector.h"
#include "command.h"
#include "catalogue/select.h"
#include "settings.h"
#include "system/process.h"

#define MAX_SIZE_MIN MIB
#define MAX_SIZE_MAX (GIB << 20)
#define MAX_SIZE_DEFAULT GIB
#define IDLE_MIN 0.1
#define IDLE_MAX 1e7

static char *output, *relay, *level, *buffer_size, *max_size, *backend, *flight_idle;
static char **pids, **events, **flight_on;
static gboolean check, flight, no_preload;

const GOptionEntry settings_options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "Write the trace to this new or empty folder", "DIR" },
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &pids, "Record processes that are running",
	  "PID,..." },
	{ "events", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &events,
	  "Record only these events, such as verbs, reg_mr or 'post_*'", "EVENT,..." },
	{ "level", 'l', 0, G_OPTION_ARG_FILENAME, &level,
	  "warning (failures), info (objects too) or debug (requests too; the default)", "LEVEL" },
	{ "buffer-size", 'b', 0, G_OPTION_ARG_FILENAME, &buffer_size,
	  "Buffer this much per CPU, such as 64M", "SIZE" },
	{ "max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
	  "Drop the oldest requests to keep the folder this small (1G); 0 for no limit", "SIZE" },
	{ "flight", 0, 0, G_OPTION_ARG_NONE, &flight,
	  "Keep the last moments in memory, and write them on the first failure" },
	{ "flight-on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flight_on,
	  "As --flight, but wait for one of these failures", "EVENT,..." },
	{ "flight-idle", 0, 0, G_OPTION_ARG_FILENAME, &flight_idle,
	  "As --flight, and write too if work is pending and nothing completes", "SECONDS" },
	{ "check", 0, 0, G_OPTION_ARG_NONE, &check,
	  "Also watch the buffers and mappings of requests, for wrong data; slower" },
	{ "backend", 0, 0, G_OPTION_ARG_FILENAME, &backend,
	  "ring (the default) or lttng, which --relay implies", "NAME" },
	{ "no-preload", 0, 0, G_OPTION_ARG_NONE, &no_preload,
	  "Leave LD_PRELOAD alone, and record only libraries that have the shim" },
	{ "relay", 0, 0, G_OPTION_ARG_FILENAME, &relay, "Stream to lttng-relayd on this host",
	  "HOST[:PORT:PORT]" },
	{}
};

static bool read_pids(struct settings *settings)
{
	g_autoptr(GArray) named = pids_from_words(pids);

	settings->targets = g_array_new(FALSE, FALSE, sizeof(struct process_status));
	for (guint i = 0; named && i < named->len; i++)
		g_array_append_vals(settings->targets,
				    &(struct process_status){ g_array_index(named, pid_t, i) }, 1);
	return named;
}

static bool read_level(struct settings *settings)
{
	settings->level = level ? level_from_name(g_strstrip(level)) : RDMA_LEVEL_DEBUG;
	return settings->level >= 0 ||
	       REFUSE("--level is warning, info or debug, not \"%s\"", level);
}

/* Without words, all events. Each word must name an event as severe as at_least. */
static GPtrArray *read_patterns(const char *option, char **values, int at_least, const char *why)
{
	g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) words = split_words(values);
	char **word;

	if (values && !words[0]) {
		usage_error("%s names no event", option);
		return NULL;
	}
	for (word = words; *word; word++) {
		char *pattern = event_pattern(*word);

		if (!pattern)
			return NULL;
		g_ptr_array_add(patterns, pattern);
		if (!pattern_matches_recordable(pattern, at_least)) {
			usage_error("%s: \"%s\" %s", option, *word,
				    pattern_matches_recordable(pattern, RDMA_LEVEL_DEBUG) ?
					    why :
					    "is written only by rdma-trace dump");
			return NULL;
		}
	}
	if (!values)
		g_ptr_array_add(patterns, g_strdup("rdma_core_*"));
	return g_steal_pointer(&patterns);
}

static bool read_events(struct settings *settings)
{
	settings->events =
		read_patterns("--events", events, settings->level, "is left out by --level");
	if (settings->events)
		settings->flight_on = read_patterns("--flight-on", flight_on, RDMA_LEVEL_WARNING,
						    "is not a failure");
	return settings->flight_on;
}

/* Negative if the text is no size. */
static double parse_size(const char *text)
{
	static const char units[] = "kmgt";
	g_autoptr(GRegex) form = g_regex_new("^\\s*(\\d+(?:\\.\\d+)?)\\s*(?:([kmgt])i?)?b?\\s*$",
					     G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *unit = NULL;
	double bytes = g_ascii_strtod(text, NULL);

	if (!g_regex_match(form, text, 0, &match))
		return -1;
	unit = g_match_info_fetch(match, 2);
	if (unit && *unit)
		bytes *= KIB << (10 * (strchr(units, g_ascii_tolower(*unit)) - units));
	return bytes;
}

static bool read_buffer_size(struct settings *settings)
{
	double bytes = buffer_size ? parse_size(buffer_size) : 0;

	if (bytes < 0)
		return REFUSE("--buffer-size takes a size such as 512K or 64M, not \"%s\"",
			      buffer_size);
	if (buffer_size && (bytes < BUFFER_MIN || bytes > BUFFER_MAX))
		return REFUSE("--buffer-size is from 64K to 1G, not %s", buffer_size);
	settings->buffer_size = buffer_size ? UINT64_C(1) << g_bit_storage((uint64_t)bytes - 1) : 0;
	return true;
}

static bool read_max_size(struct settings *settings)
{
	double bytes = settings->collector == &lttng_collector ? 0 : MAX_SIZE_DEFAULT;

	if (max_size)
		bytes = parse_size(max_size);
	if (bytes < 0)
		return REFUSE("--max-size takes a size such as 100M or 2G, not \"%s\"", max_size);
	if (bytes && (bytes < MAX_SIZE_MIN || bytes > MAX_SIZE_MAX))
		return REFUSE("--max-size is from 1M to 1048576G, or 0 for no limit, not %s",
			      max_size);
	settings->max_size = bytes;
	return true;
}

/* A process with RDMA_CORE_TRACE=lttng cannot use the ring. One in the mode auto can. */
static bool any_asked_for_lttng(const GArray *targets)
{
	for (guint i = 0; i < targets->len; i++) {
		pid_t pid = g_array_index(targets, struct process_status, i).pid;
		g_autofree char *maps = process_file(pid, "maps", NULL);
		g_auto(GStrv) variables = NULL;
		const char *mode;

		if (!maps || !strstr(maps, MODULE_PATH))
			continue;
		variables = process_environment(pid);
		mode = g_environ_getenv(variables, "RDMA_CORE_TRACE");
		if (MAX(rdma_trace_parse_mode(mode ?: "", RDMA_TRACE_AUTO), 0) & RDMA_TRACE_LTTNG)
			return true;
	}
	return false;
}

static bool read_backend(struct settings *settings)
{
	const char *needs_lttng = relay ? "--relay" : NULL;

	if (any_asked_for_lttng(settings->targets))
		needs_lttng = "--pid, for a process with RDMA_CORE_TRACE=lttng,";
	if (!backend)
		settings->collector = needs_lttng ? &lttng_collector : &ring_collector;
	else if (!g_ascii_strcasecmp(g_strstrip(backend), lttng_collector.name))
		settings->collector = &lttng_collector;
	else if (g_ascii_strcasecmp(backend, ring_collector.name))
		return REFUSE("--backend is ring or lttng, not \"%s\"", backend);
	else if (needs_lttng)
		return REFUSE("%s works only with --backend lttng", needs_lttng);
	else
		settings->collector = &ring_collector;
	return true;
}

static bool read_flight_idle(struct settings *settings)
{
	double seconds;

	if (!flight_idle)
		return true;
	if (!seconds_from_text(flight_idle, IDLE_MIN, IDLE_MAX, &seconds))
		return REFUSE("--flight-idle takes from 0.1 to 10000000 seconds, not \"%s\"",
			      flight_idle);
	if (settings->collector == &lttng_collector)
		return REFUSE("--flight-idle needs the ring, and so does not work with "
			      "--backend lttng, --relay or RDMA_CORE_TRACE=lttng");
	settings->flight_idle = seconds * 1e9;
	return true;
}

static bool read_check(struct settings *settings)
{
	settings->checks = check;
	if (!check)
		return true;
	if (!settings->preloads)
		return REFUSE(
			"--check must be preloaded into a command, and so does not work with %s",
			pids ? "--pid" : "--no-preload");
	if (events || settings->level != RDMA_LEVEL_DEBUG)
		return REFUSE("--check needs every event, and so does not work with %s",
			      events ? "--events" : "--level");
	return settings->collector != &lttng_collector ||
	       REFUSE("--check needs the ring, and so does not work with --backend lttng or --relay");
}

/* On the relay, -o names the folder that holds the job's recordings from each host. */
static bool read_relay(struct settings *settings)
{
	g_autoptr(GRegex) form =
		g_regex_new("^((?:[\\w.-]+|\\[[\\w:.%]+\\])(?::\\d{1,5})?)(?::\\d{1,5})?$",
			    G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	const char *host = g_strstrip(relay);
	g_autofree char *bracketed = g_strdup_printf("[%s]", host);

	if (strchr(host, ':') && g_hostname_is_ip_address(host))
		host = bracketed;
	if (!g_regex_match(form, host, 0, &match))
		return REFUSE("--relay takes HOST or HOST:CONTROL_PORT:DATA_PORT, not \"%s\"",
			      relay);
	/* The relay refuses a path that is absolute, is hidden or has "..". */
	if (output && (strchr("./", output[0]) || strstr(output, "..")))
		return REFUSE("with --relay, -o names a folder inside the relay's own, not \"%s\"",
			      output);
	settings->relay = relay;
	settings->relay_control = g_match_info_fetch(match, 1);
	settings->relay_url = g_strdup_printf("net%s://%s/%s%s%s", host[0] == '[' ? "6" : "", host,
					      output ?: "", output ? "/" : "", settings->name);
	return true;
}

static bool read_destination(struct settings *settings)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");

	settings->name = g_strdup_printf("rdma-trace-%s-%08x", time, g_random_int());
	if (output && !*output)
		return REFUSE("-o needs a folder's name");
	if (pids || !launcher_placement_in(environ, &settings->placement))
		settings->placement.rank = -1;
	if (relay)
		return read_relay(settings);
	settings->folder = output ?: settings->name;
	if (!pids && launcher_supervises_us())
		settings->job_folder = output;
	return true;
}

bool settings_read(struct settings *settings, char **command)
{
	g_auto(Fault) fault = {};

	settings->command = command;
	settings->flight = flight || flight_on || flight_idle;
	settings->preloads = !no_preload && !pids;
	settings->flight_on_given = flight_on;
	if (!command[0] && !pids)
		return REFUSE(
			"record needs a command, as in `rdma-trace record -- ./app`, or --pid");
	if (!read_pids(settings) || !read_level(settings) || !read_events(settings) ||
	    !read_backend(settings) || !read_buffer_size(settings) || !read_max_size(settings) ||
	    !read_flight_idle(settings) || !read_check(settings) || !read_destination(settings))
		return false;
	if (settings->collector->choose_sizes(settings, &fault))
		return true;
	fault_print(&fault, "cannot record");
	return false;
}

bool settings_records(const struct settings *settings, const struct event_type *type)
{
	return !type->is_dumped && (int)type->level <= settings->level &&
	       any_pattern_matches(settings->events, type);
}
