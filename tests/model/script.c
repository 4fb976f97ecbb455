// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "script.h"

void script_begin(struct script *script)
{
	*script = (struct script){ model_new(), .hosts = { { "left", 0 }, { "right", 1 } },
				   .now = SECOND, .provider = "rxe", .type = IBV_QPT_RC };
	for (int i = 0; i < 2; i++) {
		script->sources[i].host = &script->hosts[i];
		for (int id = 0; id < EVENT_COUNT; id++)
			script->sources[i].recorded[id] = !event_type(id)->is_dumped;
	}
}

void event_set(struct event *event, const struct field_value *settings)
{
	for (; settings->name; settings++) {
		const struct field *field = event_type_field(event->type, settings->name);

		if (!field)
			g_error("%s has no field %s", event->type->name, settings->name);
		if (settings->text)
			*(const char **)field_place(event, field) = settings->text;
		else
			store_number(field_place(event, field), field->size, settings->number);
	}
}

void script_emit(struct script *script, int end, enum event_id id,
		 const struct field_value *settings)
{
	union event_buffer buffer;
	struct event *event = &buffer.event;

	event_init(event, id);
	event->source = &script->sources[end % 2];
	event->pid = script->pid ?: RDMA_ABSENT;
	script->now += 1000;
	event->time = event->source->end = script->now + end % 2 * script->skew;
	event_set(event, settings);
	model_feed(script->model, event);
}

void script_open(struct script *script, int end, bool signals_all, bool shared)
{
	const char *gids[] = { "::ffff:192.0.2.1",
			       script->other_device ? "::ffff:192.0.2.3" : "::ffff:192.0.2.2" };
	const char *device = script->other_device && end % 2 ? "rxe1" : "rxe0";

#define MAKE(event, ...) EMIT(script, end, EV(event), T(dev, device), __VA_ARGS__)
#define IN_CONTEXT N(context, ID(end, CONTEXT_ID))
#define IN_PD N(pd, ID(end, PD_ID))
#define OF_QP N(qp, ID(end, QP_ID)), N(qp_num, 17 + end), N(qp_type, script->type)
	MAKE(open_device, IN_CONTEXT, N(pid, 100 + end), T(provider, script->provider),
	     N(max_ah, 100));
	MAKE(port, IN_CONTEXT, N(port_num, 1), N(state, IBV_PORT_ACTIVE),
	     N(active_mtu, IBV_MTU_1024), N(max_msg_sz, 1 << 30));
	MAKE(alloc_pd, IN_CONTEXT, IN_PD);
	MAKE(reg_mr, IN_PD, N(mr, ID(end, MR_ID)), N(addr, 0), N(length, 16), N(access, 15),
	     N(lkey, 1), N(rkey, 1));
	if (script->has_channel)
		MAKE(create_comp_channel, IN_CONTEXT, N(channel, ID(end, CHANNEL_ID)));
	MAKE(create_cq, IN_CONTEXT, N(cq, ID(end, CQ_ID)), N(actual_cqe, 1000),
	     N(channel, script->has_channel ? ID(end, CHANNEL_ID) : 0));
	MAKE(create_srq, IN_CONTEXT, IN_PD, N(srq, ID(end, SRQ_ID)), N(max_wr, 1000));
	MAKE(create_qp, IN_CONTEXT, IN_PD, OF_QP, N(send_cq, ID(end, CQ_ID)),
	     N(recv_cq, ID(end, CQ_ID)), N(srq, shared ? ID(end, SRQ_ID) : 0),
	     N(sq_sig_all, signals_all), N(max_send_wr, 1000));
	MAKE(modify_qp, OF_QP, N(qp_state, IBV_QPS_INIT), N(port_num, 1), N(qp_access_flags, 15));
	MAKE(modify_qp, OF_QP, N(qp_state, IBV_QPS_RTR), N(dest_qp_num, 17 + (end ^ 1)),
	     N(rq_psn, 0), N(path_mtu, IBV_MTU_1024), T(sgid, gids[end % 2]),
	     T(dgid, gids[(end ^ 1) % 2]));
	MAKE(modify_qp, OF_QP, N(qp_state, IBV_QPS_RTS), N(sq_psn, 0));
}

struct noted_process *script_noted(struct script *script, int end)
{
	struct notes **notes = &script->notes[end % 2];

	script->sources[end % 2].notes = *notes = *notes ?: notes_new();
	while ((int)(*notes)->processes->len <= end / 2)
		noted_process_add((*notes)->processes);
	return (*notes)->processes->pdata[end / 2];
}

void script_free_notes(struct script *script)
{
	for (int host = 0; host < 2; host++)
		g_clear_pointer(&script->notes[host], notes_free);
}
