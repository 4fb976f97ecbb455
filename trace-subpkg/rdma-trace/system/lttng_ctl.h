/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * liblttng-ctl, loaded on demand. Fedora ships it only with the daemon, so linking
 * to it would make lttng-tools a dependency. Include this instead of <lttng/lttng.h>.
 */
#ifndef RDMA_TRACE_LTTNG_CTL_H
#define RDMA_TRACE_LTTNG_CTL_H

#include <lttng/lttng.h>

#include "fault.h"

#define FIX_LTTNG_TOOLS "Install the lttng-tools package, version 2.13 or later."

/* Must succeed before any of the names below is used. */
bool lttng_ctl_load(struct fault *fault);
void *lttng_ctl_find(const char *name);

#define CTL(name) (*(typeof(name) *)lttng_ctl_find(#name))

/* A name that is missing here fails to link. */
/* clang-format off */
#define lttng_action_destroy CTL(lttng_action_destroy)
#define lttng_action_list_add_action CTL(lttng_action_list_add_action)
#define lttng_action_list_create CTL(lttng_action_list_create)
#define lttng_action_notify_create CTL(lttng_action_notify_create)
#define lttng_add_context CTL(lttng_add_context)
#define lttng_channel_create CTL(lttng_channel_create)
#define lttng_channel_destroy CTL(lttng_channel_destroy)
#define lttng_channel_get_discarded_event_count CTL(lttng_channel_get_discarded_event_count)
#define lttng_channel_set_monitor_timer_interval CTL(lttng_channel_set_monitor_timer_interval)
#define lttng_condition_destroy CTL(lttng_condition_destroy)
#define lttng_condition_event_rule_matches_append_capture_descriptor \
	CTL(lttng_condition_event_rule_matches_append_capture_descriptor)
#define lttng_condition_event_rule_matches_create CTL(lttng_condition_event_rule_matches_create)
#define lttng_create_handle CTL(lttng_create_handle)
#define lttng_create_session_ext CTL(lttng_create_session_ext)
#define lttng_data_pending CTL(lttng_data_pending)
#define lttng_destroy_handle CTL(lttng_destroy_handle)
#define lttng_destroy_session CTL(lttng_destroy_session)
#define lttng_destroy_session_ext CTL(lttng_destroy_session_ext)
#define lttng_destruction_handle_destroy CTL(lttng_destruction_handle_destroy)
#define lttng_destruction_handle_wait_for_completion \
	CTL(lttng_destruction_handle_wait_for_completion)
#define lttng_enable_channel CTL(lttng_enable_channel)
#define lttng_enable_event_with_exclusions CTL(lttng_enable_event_with_exclusions)
#define lttng_evaluation_event_rule_matches_get_captured_values \
	CTL(lttng_evaluation_event_rule_matches_get_captured_values)
#define lttng_event_create CTL(lttng_event_create)
#define lttng_event_destroy CTL(lttng_event_destroy)
#define lttng_event_expr_channel_context_field_create \
	CTL(lttng_event_expr_channel_context_field_create)
#define lttng_event_expr_event_payload_field_create CTL(lttng_event_expr_event_payload_field_create)
#define lttng_event_field_value_array_get_element_at_index \
	CTL(lttng_event_field_value_array_get_element_at_index)
#define lttng_event_field_value_signed_int_get_value \
	CTL(lttng_event_field_value_signed_int_get_value)
#define lttng_event_field_value_unsigned_int_get_value \
	CTL(lttng_event_field_value_unsigned_int_get_value)
#define lttng_event_rule_destroy CTL(lttng_event_rule_destroy)
#define lttng_event_rule_user_tracepoint_add_name_pattern_exclusion \
	CTL(lttng_event_rule_user_tracepoint_add_name_pattern_exclusion)
#define lttng_event_rule_user_tracepoint_create CTL(lttng_event_rule_user_tracepoint_create)
#define lttng_event_rule_user_tracepoint_set_filter CTL(lttng_event_rule_user_tracepoint_set_filter)
#define lttng_event_rule_user_tracepoint_set_log_level_rule \
	CTL(lttng_event_rule_user_tracepoint_set_log_level_rule)
#define lttng_event_rule_user_tracepoint_set_name_pattern \
	CTL(lttng_event_rule_user_tracepoint_set_name_pattern)
#define lttng_list_channels CTL(lttng_list_channels)
#define lttng_list_sessions CTL(lttng_list_sessions)
#define lttng_list_tracepoints CTL(lttng_list_tracepoints)
#define lttng_list_triggers CTL(lttng_list_triggers)
#define lttng_log_level_rule_at_least_as_severe_as_create \
	CTL(lttng_log_level_rule_at_least_as_severe_as_create)
#define lttng_log_level_rule_destroy CTL(lttng_log_level_rule_destroy)
#define lttng_notification_channel_create CTL(lttng_notification_channel_create)
#define lttng_notification_channel_get_next_notification \
	CTL(lttng_notification_channel_get_next_notification)
#define lttng_notification_channel_subscribe CTL(lttng_notification_channel_subscribe)
#define lttng_notification_destroy CTL(lttng_notification_destroy)
#define lttng_notification_get_evaluation CTL(lttng_notification_get_evaluation)
#define lttng_process_attr_tracker_handle_set_tracking_policy \
	CTL(lttng_process_attr_tracker_handle_set_tracking_policy)
#define lttng_process_attr_virtual_process_id_tracker_handle_add_pid \
	CTL(lttng_process_attr_virtual_process_id_tracker_handle_add_pid)
#define lttng_process_attr_virtual_process_id_tracker_handle_remove_pid \
	CTL(lttng_process_attr_virtual_process_id_tracker_handle_remove_pid)
#define lttng_regenerate_statedump CTL(lttng_regenerate_statedump)
#define lttng_register_trigger_with_name CTL(lttng_register_trigger_with_name)
#define lttng_session_daemon_alive CTL(lttng_session_daemon_alive)
#define lttng_session_daemon_notification_endpoint CTL(lttng_session_daemon_notification_endpoint)
#define lttng_session_descriptor_destroy CTL(lttng_session_descriptor_destroy)
#define lttng_session_descriptor_local_create CTL(lttng_session_descriptor_local_create)
#define lttng_session_descriptor_network_create CTL(lttng_session_descriptor_network_create)
#define lttng_session_descriptor_snapshot_local_create \
	CTL(lttng_session_descriptor_snapshot_local_create)
#define lttng_session_descriptor_snapshot_network_create \
	CTL(lttng_session_descriptor_snapshot_network_create)
#define lttng_session_get_tracker_handle CTL(lttng_session_get_tracker_handle)
#define lttng_snapshot_output_create CTL(lttng_snapshot_output_create)
#define lttng_snapshot_output_destroy CTL(lttng_snapshot_output_destroy)
#define lttng_snapshot_output_set_size CTL(lttng_snapshot_output_set_size)
#define lttng_snapshot_record CTL(lttng_snapshot_record)
#define lttng_start_tracing CTL(lttng_start_tracing)
#define lttng_stop_tracing_no_wait CTL(lttng_stop_tracing_no_wait)
#define lttng_strerror CTL(lttng_strerror)
#define lttng_trigger_create CTL(lttng_trigger_create)
#define lttng_trigger_destroy CTL(lttng_trigger_destroy)
#define lttng_trigger_get_name CTL(lttng_trigger_get_name)
#define lttng_triggers_destroy CTL(lttng_triggers_destroy)
#define lttng_triggers_get_at_index CTL(lttng_triggers_get_at_index)
#define lttng_unregister_trigger CTL(lttng_unregister_trigger)
/* clang-format on */

#endif
