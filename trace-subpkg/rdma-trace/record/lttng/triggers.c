// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <infiniband/verbs.h>
#include "backend.h"
#include "catalogue/select.h"

#define COMPLETION_FAILED "rdma_core_verbs:completion_failed"
/* Tracing's own trouble is no failure of the program. */
#define UNTRACED "rdma_core_verbs:untraced"

static struct lttng_notification_channel *channel;
static bool listening;
static void (*failed)(pid_t own_pid, uint64_t kind);

/* A notification does not name its event. These fields tell failures apart instead. */
static const char *const kind_fields[] = { "errno", "status", "event_type" };

struct notice {
	pid_t pid;
	uint64_t kind;
};

static struct lttng_condition *condition_for(const char *pattern, const char *filter)
{
	struct lttng_event_rule *rule = CTL(lttng_event_rule_user_tracepoint_create)();
	struct lttng_log_level_rule *level =
		CTL(lttng_log_level_rule_at_least_as_severe_as_create)(RDMA_LEVEL_WARNING);
	struct lttng_condition *condition;

	CTL(lttng_event_rule_user_tracepoint_set_name_pattern)(rule, pattern);
	CTL(lttng_event_rule_user_tracepoint_set_log_level_rule)(rule, level);
	if (filter) {
		CTL(lttng_event_rule_user_tracepoint_set_filter)(rule, filter);
	} else {
		CTL(lttng_event_rule_user_tracepoint_add_name_pattern_exclusion)
		(rule, COMPLETION_FAILED);
		CTL(lttng_event_rule_user_tracepoint_add_name_pattern_exclusion)(rule, UNTRACED);
	}
	condition = CTL(lttng_condition_event_rule_matches_create)(rule);
	CTL(lttng_condition_event_rule_matches_append_capture_descriptor)
	(condition, CTL(lttng_event_expr_channel_context_field_create)("vpid"));
	for (size_t i = 0; i < G_N_ELEMENTS(kind_fields); i++)
		CTL(lttng_condition_event_rule_matches_append_capture_descriptor)
	(condition, CTL(lttng_event_expr_event_payload_field_create)(kind_fields[i]));
	CTL(lttng_log_level_rule_destroy)(level);
	CTL(lttng_event_rule_destroy)(rule);
	return condition;
}

/* In a list, because `lttng list-triggers` of 2.13 aborts on a lone action. */
static struct lttng_action *notify_action(void)
{
	struct lttng_action *list = CTL(lttng_action_list_create)();
	struct lttng_action *notify = CTL(lttng_action_notify_create)();

	CTL(lttng_action_list_add_action)(list, notify);
	CTL(lttng_action_destroy)(notify);
	return list;
}

static int add_trigger(const char *name, const char *pattern, const char *filter)
{
	struct lttng_condition *condition = condition_for(pattern, filter);
	struct lttng_action *action = notify_action();
	struct lttng_trigger *trigger = CTL(lttng_trigger_create)(condition, action);
	enum lttng_error_code code = CTL(lttng_register_trigger_with_name)(trigger, name);
	/* A subscription outlasts its trigger. Another would wait for the listener's lock for ever. */
	int status = listening ? 0 : CTL(lttng_notification_channel_subscribe)(channel, condition);

	CTL(lttng_trigger_destroy)(trigger);
	CTL(lttng_action_destroy)(action);
	CTL(lttng_condition_destroy)(condition);
	if (code != LTTNG_OK)
		return -code;
	if (status && status != LTTNG_NOTIFICATION_CHANNEL_STATUS_ALREADY_SUBSCRIBED)
		return -LTTNG_ERR_UNK;
	return 0;
}

static gboolean report(void *data)
{
	const struct notice *notice = data;

	failed(notice->pid, notice->kind);
	return G_SOURCE_REMOVE;
}

/* 0 if the event has no such field. */
static int64_t captured(struct lttng_notification *notification, unsigned int index)
{
	const struct lttng_event_field_value *values, *value;
	int64_t number;

	if (CTL(lttng_evaluation_event_rule_matches_get_captured_values)(
		    CTL(lttng_notification_get_evaluation)(notification), &values) ||
	    CTL(lttng_event_field_value_array_get_element_at_index)(values, index, &value))
		return 0;
	/* The daemon calls a number that is not negative unsigned. */
	if (CTL(lttng_event_field_value_signed_int_get_value)(value, &number) &&
	    CTL(lttng_event_field_value_unsigned_int_get_value)(value, (uint64_t *)&number))
		return 0;
	return number;
}

static struct notice *notice_of(struct lttng_notification *notification)
{
	struct notice *notice = g_new0(struct notice, 1);

	notice->pid = captured(notification, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(kind_fields); i++)
		notice->kind = notice->kind << 8 | (uint8_t)captured(notification, i + 1);
	return notice;
}

/* A thread, because the channel has no descriptor to poll. */
static void *listen_for_failures(void *unused)
{
	struct lttng_notification *notification;
	int status;

	while ((status = CTL(lttng_notification_channel_get_next_notification)(
			channel, &notification)) >= 0) {
		if (status != LTTNG_NOTIFICATION_CHANNEL_STATUS_OK)
			continue;
		g_idle_add_full(G_PRIORITY_HIGH, report, notice_of(notification), g_free);
		CTL(lttng_notification_destroy)(notification);
	}
	return NULL;
}

int flight_hear_calls(const struct settings *settings)
{
	int ret = 0;

	for (guint i = 0; !ret && i < settings->flight_on->len; i++) {
		g_autofree char *name = g_strdup_printf("%s-calls-%u", settings->name, i);

		ret = add_trigger(name, settings->flight_on->pdata[i], NULL);
	}
	return ret;
}

void flight_ignore_calls(const struct settings *settings)
{
	g_autofree char *prefix = g_strconcat(settings->name, "-calls-", NULL);

	flight_unwatch(prefix);
}

bool flight_watch(const struct settings *settings, void (*on_failure)(pid_t own_pid, uint64_t kind),
		  struct fault *fault)
{
	/* Every orderly shutdown flushes, and a real failure comes before its flushes. */
	g_autofree char *no_flush = g_strdup_printf("status != %d", IBV_WC_WR_FLUSH_ERR);
	g_autofree char *name = g_strconcat(settings->name, "-completions", NULL);
	bool completions = false;
	int ret;

	failed = on_failure;
	channel = CTL(lttng_notification_channel_create)(
		CTL(lttng_session_daemon_notification_endpoint));
	ret = channel ? flight_hear_calls(settings) : -LTTNG_ERR_NO_SESSIOND;
	for (guint i = 0; i < settings->flight_on->len; i++)
		completions |=
			g_pattern_match_simple(settings->flight_on->pdata[i], COMPLETION_FAILED);
	if (!ret && completions)
		ret = add_trigger(name, COMPLETION_FAILED, no_flush);
	if (ret)
		return fault_set(fault, "--flight needs lttng-tools 2.13 or later.",
				 "LTTng refused a trigger: %s", CTL(lttng_strerror)(ret));
	listening = true;
	g_thread_unref(g_thread_new("failures", listen_for_failures, NULL));
	return true;
}

/* The daemon's thread that reads the failures also answers this call, so it is a barrier. */
void flight_catch_up(void)
{
	struct lttng_triggers *triggers = NULL;

	CTL(lttng_list_triggers)(&triggers);
	CTL(lttng_triggers_destroy)(triggers);
}

void flight_unwatch(const char *session)
{
	struct lttng_triggers *triggers;
	const struct lttng_trigger *trigger;
	const char *name;
	unsigned int i;

	if (CTL(lttng_list_triggers)(&triggers) != LTTNG_OK)
		return;
	for (i = 0; (trigger = CTL(lttng_triggers_get_at_index)(triggers, i)); i++)
		if (!CTL(lttng_trigger_get_name)(trigger, &name) && g_str_has_prefix(name, session))
			CTL(lttng_unregister_trigger)(trigger);
	CTL(lttng_triggers_destroy)(triggers);
}
