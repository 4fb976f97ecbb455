// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "knobs.h"

static const struct {
	const char *word;
	long value;
} constants[] = {
	{ "uc", IBV_QPT_UC },
	{ "ud", IBV_QPT_UD },
	{ "init", IBV_QPS_INIT },
	{ "reset", IBV_QPS_RESET },
	{ "send", IBV_WR_SEND },
	{ "read", IBV_WR_RDMA_READ },
	{ "write_imm", IBV_WR_RDMA_WRITE_WITH_IMM },
	{ "atomic", IBV_WR_ATOMIC_FETCH_AND_ADD },
	{ "destroy", DESTROY },
	{ "error", MOVE_TO_ERROR },

	{ "crash", CRASH },

};

static long value_of(const char *word)
{
	char *end;
	long value = strtol(word, &end, 0);

	for (size_t i = 0; i < sizeof(constants) / sizeof(*constants); i++)
		if (!strcmp(word, constants[i].word))
			return constants[i].value;
	if (*end)
		errx(2, "%s is no value", word);
	return value;
}

static void set_knob(struct knobs *knobs, const char *setting)
{
#define SET(name, unused)                                        \
	if (!strncmp(setting, #name "=", sizeof(#name))) {       \
		knobs->name = value_of(setting + sizeof(#name)); \
		return;                                          \
	}
	KNOBS(SET)
	errx(2, "%s is no setting", setting);
}

void read_knobs(char **words, struct knobs *client, struct knobs *server)
{
#define DEFAULT(name, value) .name = (value),
	*client = *server = (struct knobs){ KNOBS(DEFAULT) };
	for (; *words; words++) {
		bool both = !strncmp(*words, "both.", strlen("both."));
		bool for_server = both || !strncmp(*words, "server.", strlen("server."));
		const char *setting = for_server ? strchr(*words, '.') + 1 : *words;

		if (for_server)
			set_knob(server, setting);
		if (both || !for_server)
			set_knob(client, setting);
	}
}
