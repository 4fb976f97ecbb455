/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every check: CHECK(kind of trouble, triggers, function, cause, rank). For each trouble,
 * the rows with its trigger are tried from the top, and the first that finds something
 * decides. So a harmless reading comes before a fault, and a sure one before a guess.
 * EACH() is for a send_trouble, and tries its check on each access or destination of it.
 * trouble.h explains the kinds and triggers, and finding.h the ranks. It has no guard.
 */
/* clang-format off */

/* Failures that healthy programs have. */
CHECK(event,	ON_REGISTER | ON_PAST,		is_dmabuf_probe,	NO_CAUSE,		NOTE)
CHECK(event,	ON_REGISTER,			registered_later,	NO_CAUSE,		NOTE)
CHECK(event,	ON_CREATE | ON_PAST,		is_size_probe,		NO_CAUSE,		NOTE)
CHECK(event,	ON_PAST,			is_firmware_probe,	NO_CAUSE,		NOTE)
CHECK(event,	ON_MODIFY_QP,			is_dc_probe,		NO_CAUSE,		NOTE)
CHECK(event,	ON_MODIFY_QP,			modified_later,		NO_CAUSE,		NOTE)
CHECK(event,	ON_CM_ERROR,			connected_later,	NO_CAUSE,		NOTE)
CHECK(event,	ON_CM_ERROR | ON_REJECT,	crossed_requests,	NO_CAUSE,		NOTE)
CHECK(post,	ON_RETRIED_POST,		posted_later,		NO_CAUSE,		NOTE)
CHECK(post,	ON_REFUSED_POST,		drained_later,		NO_CAUSE,		NOTE)
CHECK(post,	ON_REFUSED_POST,		waits_for_room,		NO_CAUSE,		NOTE)
CHECK(send,	ON_RNR,				srd_sent_later,		NO_CAUSE,		NOTE)
CHECK(send,	ON_FLUSH,			flush_may_be_orderly,	NO_CAUSE,		NOTE)

/* Devices. */
CHECK(notes,	ON_RECORDING,			found_no_device,	NO_DEVICE,		FAULT)
CHECK(event,	ON_OPEN | ON_CM_CALL | ON_LAST_FAILURE, call_with_new_credentials, CREDENTIALS_CHANGED, IF_FATAL)
CHECK(event,	ON_OPEN,			cannot_open_device,	NO_DEVICE,		IF_FATAL)
CHECK(event,	ON_CM_CALL,			no_device_at_address,	NO_DEVICE,		IF_FATAL)

/* Making objects. */
CHECK(event,	ON_CREATE,			over_device_limit,	LIMIT_EXCEEDED,		IF_FATAL)
CHECK(event,	ON_REGISTER,			over_device_limit,	LIMIT_EXCEEDED,		FAULT)
CHECK(event,	ON_CREATE,			over_inline_limit,	LIMIT_EXCEEDED,		IF_FATAL)
CHECK(event,	ON_MAKE,			leaked_regions,		RESOURCE_LEAK,		FAULT)
CHECK(event,	ON_REGISTER,			orphaned_regions,	RESOURCE_LEAK,		FAULT)
CHECK(event,	ON_MAKE,			leaked_objects,		RESOURCE_LEAK,		FAULT)
CHECK(event,	ON_REGISTER,			region_over_memlock,	MEMLOCK_LIMIT,		FAULT)
CHECK(event,	ON_CREATE,			queue_over_memlock,	MEMLOCK_LIMIT,		FAULT)
CHECK(event,	ON_MAKE,			too_many_objects,	LIMIT_EXCEEDED,		IF_FATAL)
CHECK(event,	ON_MAKE,			too_many_files,		LIMIT_EXCEEDED,		IF_FATAL)
CHECK(event,	ON_MAKE,			too_many_mappings,	LIMIT_EXCEEDED,		IF_FATAL)
CHECK(event,	ON_MAKE,			no_address_space,	LIMIT_EXCEEDED,		IF_FATAL)
CHECK(event,	ON_REGISTER,			remote_write_alone,	ACCESS_FLAGS,		FAULT)
CHECK(event,	ON_REGISTER,			unfit_mapping,		BAD_MEMORY,		IF_FATAL)
CHECK(event,	ON_REGISTER,			unfit_range,		BAD_MEMORY,		IF_FATAL)
CHECK(event,	ON_REGISTER,			unfit_dmabuf,		BAD_MEMORY,		IF_FATAL)
CHECK(event,	ON_REGISTER,			no_paging_on_demand,	BAD_MEMORY,		IF_FATAL)

/* States and paths. */
CHECK(event,	ON_MODIFY_QP,			refused_before,		BAD_QP_TRANSITION,	FAULT)
CHECK(event,	ON_MODIFY_QP,			skips_a_state,		BAD_QP_TRANSITION,	FAULT)
CHECK(event,	ON_MODIFY_QP,			lacks_attribute,	BAD_QP_TRANSITION,	FAULT)
CHECK(event,	ON_PATH,			lacks_grh,		MISSING_GRH,		FAULT)
CHECK(event,	ON_PATH,			path_port_is_down,	PORT_DOWN,		FAULT)
CHECK(event,	ON_PATH,			empty_gid_slot,		GID_UNREACHABLE,	FAULT)
CHECK(event,	ON_PATH,			refused_gid,		GID_UNREACHABLE,	FAULT)
CHECK(event,	ON_PATH,			no_route_to_gid,	GID_UNREACHABLE,	FAULT)
CHECK(event,	ON_MODIFY_QP,			extra_attribute,	BAD_QP_TRANSITION,	FAULT)
CHECK(event,	ON_MODIFY_QP,			invalid_attribute,	BAD_QP_TRANSITION,	FAULT)
CHECK(event,	ON_MODIFY_QP,			over_device_limit,	LIMIT_EXCEEDED,		FAULT)
CHECK(event,	ON_MODIFY_QP,			over_attribute_limit,	LIMIT_EXCEEDED,		FAULT)
CHECK(event,	ON_MODIFY_QP,			unexplained_modify,	UNEXPLAINED,		FAILED_CALL)

/* Connection management. */
CHECK(event,	ON_CM_CALL,			over_private_data,	LIMIT_EXCEEDED,		FAULT)
CHECK(event,	ON_CM_CALL,			over_device_limit,	LIMIT_EXCEEDED,		FAULT)
CHECK(event,	ON_CM_CALL,			connect_refused,	CM_REJECTED,		EFFECT)
CHECK(event,	ON_CM_ERROR,			request_rejected,	CM_REJECTED,		EFFECT)
CHECK(event,	ON_DROPPED_REQUEST | ON_CM_ERROR, backlog_overflowed,	CM_UNANSWERED,		FAULT)
CHECK(event,	ON_CM_CALL | ON_CM_ERROR,	no_route_to_address,	GID_UNREACHABLE,	FAULT)
CHECK(event,	ON_CM_ERROR,			unexplained_cm_error,	UNEXPLAINED,		FAILED_CALL)
CHECK(event,	ON_REJECT,			listener_rejected,	CM_REJECTED,		EFFECT)

/* Refused posts. */
CHECK(post,	ON_REFUSED_POST,		post_with_new_credentials, CREDENTIALS_CHANGED,	FAULT)
CHECK(post,	ON_REFUSED_POST,		over_request_limit,	LIMIT_EXCEEDED,		FAULT)
CHECK(post,	ON_REFUSED_POST,		send_queue_full,	SEND_QUEUE_FULL,	FAULT)
CHECK(post,	ON_REFUSED_POST,		receive_queue_full,	LIMIT_EXCEEDED,		IF_FATAL)
CHECK(post,	ON_REFUSED_POST,		posted_too_early,	BAD_QP_TRANSITION,	FAULT)
CHECK(post,	ON_REFUSED_POST,		misaligned_atomic_refused, REMOTE_RANGE,	FAULT)
CHECK(post,	ON_REFUSED_POST,		unexplained_post,	UNEXPLAINED,		FAILED_CALL)

/* The peer does not answer. */
CHECK(send,	ON_RNR,				no_receive_posted,	RECEIVER_NOT_READY,	FAULT)
CHECK(send,	ON_SILENCE | ON_STUCK,		port_is_down,		PORT_DOWN,		FAULT)
CHECK(send,	ON_DEAD_QP,			rests_on_dead_port,	PORT_DOWN,		FAULT)
CHECK(send,	ON_ADDRESS,			unusable_gid,		GID_UNREACHABLE,	FAULT)
CHECK(send,	ON_ADDRESS,			peers_gids_differ,	GID_UNREACHABLE,	FAULT)
CHECK(send,	ON_ADDRESS,			wrong_address,		GID_UNREACHABLE,	FAULT)
CHECK(send,	ON_SILENCE | ON_STUCK,		partitions_differ,	GID_UNREACHABLE,	FAULT)
CHECK(send,	ON_SILENCE | ON_UNRELIABLE,	wrong_qp_number,	PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_SILENCE | ON_UNRELIABLE,	target_unavailable,	PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_SILENCE | ON_UNRELIABLE,	no_such_qp_number,	PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_SILENCE | ON_QUIET | ON_STUCK, psns_differ,		PSN_MISMATCH,		FAULT)
CHECK(send,	ON_SILENCE,			peer_cq_overran,	CQ_OVERRUN,		FAULT)
CHECK(send,	ON_SILENCE,			peer_ready_late,	PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_SILENCE,			peer_ended,		PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_SILENCE,			peer_vanished,		PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_TIMEOUT,			destination_missing,	PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_TIMEOUT,			destination_unreachable, GID_UNREACHABLE,	FAULT)

/* The request, and the memory that it names. */
CHECK(send,	ON_LOCAL_ERROR,			over_message_limit,	LIMIT_EXCEEDED,		FAULT)
CHECK(send,	ON_ACCESS & ~ON_LOCAL_ERROR,	peer_qp_forbids,	ACCESS_FLAGS,		FAULT)
CHECK(send,	ON_ACCESS,			receive_too_small,	RECEIVE_TOO_SMALL,	FAULT)
EACH(access,	ON_ACCESS,			key_ended_before,	STALE_KEY,		FAULT)
EACH(access,	ON_ACCESS,			region_in_other_pd,	WRONG_PD,		FAULT)
EACH(access,	ON_ACCESS,			region_forbids,		ACCESS_FLAGS,		FAULT)
EACH(access,	ON_ACCESS,			key_unknown,		STALE_KEY,		FAULT)
EACH(access,	ON_ACCESS,			outside_local_region,	LOCAL_RANGE,		FAULT)
EACH(access,	ON_ACCESS,			outside_remote_region,	REMOTE_RANGE,		FAULT)
CHECK(send,	ON_REMOTE_ERROR,		misaligned_atomic,	REMOTE_RANGE,		FAULT)
EACH(access,	ON_ACCESS,			key_ended_in_flight,	STALE_KEY,		FAULT)
CHECK(send,	ON_REMOTE_ERROR | ON_RECEIVE_ERROR, message_unseen,	RECEIVE_TOO_SMALL,	FAULT)
CHECK(send,	ON_STALL | ON_UNRELIABLE,	receives_ran_out,	RECEIVER_NOT_READY,	FAULT)

/* Datagrams. */
EACH(destination, ON_DATAGRAMS | ON_LOCAL_ERROR,	handle_in_other_pd,	WRONG_PD,		FAULT)
EACH(destination, ON_DATAGRAMS | ON_LOCAL_ERROR,	datagram_over_mtu,	MTU_MISMATCH,		FAULT)
EACH(destination, ON_DATAGRAMS | ON_LOCAL_ERROR,	datagram_qp_unfit,	PEER_QP_MISSING,	FAULT)
EACH(destination, ON_DATAGRAMS | ON_LOCAL_ERROR,	datagram_no_receive,	RECEIVER_NOT_READY,	FAULT)
EACH(destination, ON_DATAGRAMS | ON_LOCAL_ERROR,	datagram_wrong_number,	PEER_QP_MISSING,	FAULT)
EACH(destination, ON_DATAGRAMS | ON_LOCAL_ERROR,	datagram_wrong_address,	GID_UNREACHABLE,	FAULT)

/* The two ends disagree. Devices give almost any status for these. */
CHECK(send,	ON_MTU,				path_mtus_differ,	MTU_MISMATCH,		FAULT)
CHECK(send,	ON_MTU,				path_mtu_over_port,	MTU_MISMATCH,		FAULT)
CHECK(send,	ON_LOCAL_ERROR | ON_REMOTE_ERROR, psns_differ,		PSN_MISMATCH,		FAULT)
CHECK(send,	ON_REMOTE_ERROR,		over_peer_read_limit,	LIMIT_EXCEEDED,		FAULT)

/* They agree, so the fault lies between them. */
CHECK(send,	ON_LOCAL_ERROR,			sent_on_dead_port,	PORT_DOWN,		FAULT)
CHECK(send,	ON_SILENCE | ON_STUCK,		link_flapped,		PORT_DOWN,		FAULT)
CHECK(send,	ON_SILENCE | ON_STUCK,		packets_are_lost,	PACKET_LOSS,		FAULT)
CHECK(send,	ON_TIMEOUT | ON_ERROR | ON_FLUSH, unexplained_completion, UNEXPLAINED,		UNKNOWN)

/* Completion queues. */
CHECK(object,	ON_CQ,				cq_overran,		CQ_OVERRUN,		FAULT)
CHECK(object,	ON_CQ,				cq_full_in_dump,	CQ_OVERRUN,		FAULT)
CHECK(object,	ON_CQ,				cq_not_drained,		CQ_NOT_DRAINED,		FAULT)

/* Tearing down. */
CHECK(event,	ON_DESTROY,			still_in_use,		RESOURCE_BUSY,		TEARDOWN)
CHECK(object,	ON_SLOW_DESTROY,		unacked_events,		UNACKED_EVENTS,		TEARDOWN)
CHECK(object,	ON_SLOW_DESTROY,		unexplained_hang,	UNEXPLAINED,		UNKNOWN)
CHECK(cm_id,	ON_CM_ID,			unacked_cm_event,	UNACKED_EVENTS,		TEARDOWN)

/* What is left. */
CHECK(event,	ON_PORT_ERROR,			port_came_back,		NO_CAUSE,		NOTE)
CHECK(event,	ON_PORT_ERROR,			used_port_failed,	PORT_DOWN,		UNKNOWN)
CHECK(object,	ON_ASYNC_ERROR,			unexplained_async,	UNEXPLAINED,		UNKNOWN)
CHECK(event,	ON_LAST_FAILURE,		firmware_lacks_command,	NOT_SUPPORTED,		FAILED_CALL)
CHECK(event,	ON_LAST_FAILURE,		firmware_is_full,	LIMIT_EXCEEDED,		FAILED_CALL)
CHECK(event,	ON_LAST_FAILURE,		firmware_refuses_state,	BAD_QP_TRANSITION,	FAILED_CALL)
CHECK(event,	ON_LAST_FAILURE,		lacks_feature,		NOT_SUPPORTED,		FAILED_CALL)
CHECK(event,	ON_LAST_FAILURE,		port_is_taken,		ADDRESS_IN_USE,		FAILED_CALL)
CHECK(event,	ON_LAST_FAILURE,		unexplained_call,	UNEXPLAINED,		FAILED_CALL)

/* One process that the others need. */
CHECK(wait,	ON_WAITS,			timed_out,		NO_CAUSE,		NOTE)
CHECK(wait,	ON_WAITS,			process_died,		PROCESS_DIED,		FAULT)
CHECK(wait,	ON_WAITS,			ended_too_soon,		PROCESS_DIED,		FAULT)
CHECK(wait,	ON_WAITS,			closed_too_soon,	PEER_QP_MISSING,	FAULT)
CHECK(wait,	ON_WAITS,			process_stopped,	NOT_POLLING,		FAULT)
CHECK(wait,	ON_WAITS,			stopped_polling,	NOT_POLLING,		FAULT)
CHECK(wait,	ON_WAITS,			stopped_polling_ring,	NOT_POLLING,		FAULT)
CHECK(wait,	ON_WAITS,			stopped_sending,	NOT_POLLING,		FAULT)
CHECK(wait,	ON_WAITS,			waits_in_circle,	NOT_POLLING,		FAULT)

/* Dumps. */
CHECK(hang,	ON_HANG,			has_no_receives,	RECEIVER_NOT_READY,	FAULT)
CHECK(hang,	ON_HANG,			leaves_messages,	NOT_POLLING,		FAULT)
CHECK(hang,	ON_HANG,			stopped_while_needed,	NOT_POLLING,		FAULT)
CHECK(hang,	ON_HANG,			is_stopped,		NO_CAUSE,		NOTE)
CHECK(send,	ON_STUCK,			stuck_on_unready_peer,	PEER_QP_MISSING,	FAULT)
CHECK(send,	ON_STUCK,			stuck_on_unseen_peer,	RECEIVER_NOT_READY,	FAULT)
CHECK(send,	ON_STUCK,			stuck_unexplained,	NO_CAUSE,		NOTE)
CHECK(job,	ON_STANDSTILL,			rank_is_gone,		PROCESS_DIED,		FAULT)
CHECK(job,	ON_STANDSTILL,			calls_do_not_match,	DEADLOCK,		FAULT)
CHECK(job,	ON_STANDSTILL,			all_ask_each_other,	DEADLOCK,		FAULT)
CHECK(hang,	ON_NO_FAULT,			owes_work,		STRAGGLER,		ADVICE)
CHECK(hang,	ON_NO_FAULT,			is_waited_for,		STRAGGLER,		ADVICE)
CHECK(process,	ON_DUMP,			dump_lacks,		NO_CAUSE,		NOTE)
CHECK(event,	ON_PAST,			failed_in_the_past,	NO_CAUSE,		NOTE)

/* A wait that no fault explains. */
CHECK(cm_id,	ON_HUNG_UP,			waits_after_hang_up,	PEER_QP_MISSING,	FAULT)
CHECK(cm_id,	ON_HALF_CLOSED,			disconnect_unanswered,	CM_UNANSWERED,		FAULT)
CHECK(object,	ON_CQ_AT_END,			awaits_destroyed_work,	DESTROYED_WORK,		FAULT)
CHECK(object,	ON_CQ_AT_END,			destroyed_work,		NO_CAUSE,		NOTE)
CHECK(object,	ON_DEVICE_AT_END,		leaves_events_unread,	UNREAD_EVENTS,		FAULT)
CHECK(object,	ON_DEVICE_AT_END,		has_unread_events,	NO_CAUSE,		NOTE)

/* Wrong data with no error. */
CHECK(event,	ON_MISUSE,			source_changed,		BUFFER_REUSED,		FAULT)
CHECK(event,	ON_MISUSE,			memory_shared,		BUFFER_REUSED,		FAULT)
CHECK(event,	ON_MISUSE,			used_lost_pages,	STALE_MAPPING,		FAULT)
CHECK(event,	ON_MISUSE,			may_have_raced,		NO_CAUSE,		NOTE)

/* Time lost with no error. */
CHECK(process,	ON_PROCESS,			registers_too_often,	REGISTRATION_CHURN,	ADVICE)
CHECK(process,	ON_REQUEST_SIZES,		sends_small_pieces,	SMALL_REQUESTS,		ADVICE)
CHECK(process,	ON_PROCESS,			holds_others_up,	STRAGGLER,		ADVICE)
CHECK(process,	ON_PROCESS,			sends_late,		STRAGGLER,		ADVICE)
CHECK(process,	ON_PROCESS,			was_not_sampled,	NO_CAUSE,		NOTE)
CHECK(port,	ON_PORT_COUNTERS,		waits_for_receives,	RETRIES,		ADVICE)
CHECK(port,	ON_PORT_COUNTERS,		waits_for_time_outs,	RETRIES,		ADVICE)
CHECK(settings,	ON_ODD_SETTINGS,		settings_differ,	SETTINGS_DIFFER,	ADVICE)
