// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which failed calls are probes, for `explain` and for a flight recording alike. */
#include "tests/unit/unit.h"

#include "explain/trouble.h"
#include "record/ring/trigger.h"

static const struct {
	enum event_id id;
	int error;
	const char *field;
	int value;
	enum probe probe;
	bool sets_off;
} calls[] = {
	{ EV(reg_dmabuf_mr_failed), EBADF, "fd", -1, PROBE_DMABUF, false },
	{ EV(reg_dmabuf_mr_failed), EOPNOTSUPP, "fd", -1, PROBE_DMABUF, false },
	{ EV(reg_dmabuf_mr_failed), EBADF, "fd", 7, NO_PROBE, true },
	{ EV(reg_mr_failed), EFAULT, "length", 8, NO_PROBE, true },
	{ EV(create_cq_failed), EOPNOTSUPP, "cqe", 1, PROBE_FEATURE, false },
	{ EV(create_cq_failed), ENOSYS, "cqe", 1, PROBE_FEATURE, false },
	{ EV(create_cq_failed), EPROTONOSUPPORT, "cqe", 1, PROBE_FEATURE, false },
	{ EV(create_cq_failed), EINTR, "cqe", 1, PROBE_INTERRUPTED, false },
	{ EV(create_qp_failed), EINVAL, "max_inline_data", 512, PROBE_INLINE, false },
	{ EV(create_qp_failed), ENOMEM, "max_inline_data", 512, PROBE_INLINE_OR_SHORTAGE, true },
	{ EV(create_qp_failed), EPERM, "max_inline_data", 512, NO_PROBE, true },
	{ EV(create_qp_failed), EINVAL, "max_inline_data", 0, NO_PROBE, true },
};

static void set(struct event *event, const char *name, int value)
{
	const struct field *field = event_type_field(event->type, name);

	store_number(field_place(event, field), field->size, value);
}

/* As the ring holds it, with every text empty. */
static void pack(const struct event *event, char *at)
{
	for (const struct field *field = event->type->fields; field->name; field++) {
		if (field->kind != FIELD_STR)
			memcpy(at, field_place(event, field), field->size);
		at += field->kind == FIELD_STR ? 1 : field->size;
	}
}

static void both_readers_know_each_probe(void **state)
{
	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
		char payload[MAX_RECORD_SIZE] = {};
		const struct drained drained = { .id = calls[i].id, .payload = payload };
		union event_buffer room;

		event_init(&room.event, calls[i].id);
		set(&room.event, "errno", calls[i].error);
		set(&room.event, calls[i].field, calls[i].value);
		pack(&room.event, payload);
		assert_int_equal(probe_of(&room.event), calls[i].probe);
		assert_int_equal(is_trigger(&drained, false), calls[i].sets_off);
		assert_true(is_trigger(&drained, true));
	}
}

/* A probe is told by fields that may be absent, as much else is. */
static void an_absent_number_of_any_size_reads_as_absent(void **state)
{
	union event_buffer room;

	for (enum event_id id = 0; id < EVENT_COUNT; id++) {
		event_init(&room.event, id);
		for (const struct field *field = event_type(id)->fields; field->name; field++)
			if (field->kind != FIELD_INT && field->kind != FIELD_HEX)
				assert_true(field_is_absent(&room.event, field));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
						    an_absent_number_of_any_size_reads_as_absent),
					    cmocka_unit_test(both_readers_know_each_probe) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
