// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "finding.h"

#define EVIDENCE_KEPT 12

const char *const cause_names[NO_CAUSE] = {
#define CAUSE(constant, name, ...) [constant] = name,
#include "causes.h"
#undef CAUSE
};

struct finding *finding_new(unsigned int variant, const struct event *culprit, const char *summary,
			    const char *fix, const struct fact facts[MAX_FACTS])
{
	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){ culprit,	 g_ptr_array_new(),	.summary = summary,
				     .fix = fix, .is_silent = !summary, .kind = variant };
	memcpy(finding->facts, facts, sizeof(finding->facts));
	return cite(finding, culprit);
}

void finding_free(void *data)
{
	struct finding *finding = data;

	g_ptr_array_unref(finding->evidence);
	g_clear_pointer(&finding->affected, g_ptr_array_unref);
	g_clear_pointer(&finding->circle, g_ptr_array_unref);
	g_clear_pointer(&finding->alike, g_ptr_array_unref);
	g_free(finding);
}

void finding_add_affected(struct finding *finding, struct process *process)
{
	if (process == finding->process)
		return;
	finding->affected = finding->affected ?: g_ptr_array_new();
	if (!g_ptr_array_find(finding->affected, process, NULL))
		g_ptr_array_add(finding->affected, process);
}

void finding_add_alike(struct finding *finding, struct process *process)
{
	finding->alike = finding->alike ?: g_ptr_array_new();
	g_ptr_array_add(finding->alike, process);
}

bool finding_blames(const struct finding *finding)
{
	return finding->rank != RANK_NOTE && finding->cause != SETTINGS_DIFFER;
}

struct finding *cite_events(struct finding *finding, const struct event **events, size_t count)
{
	for (size_t i = 0; i < count && finding->evidence->len < EVIDENCE_KEPT; i++)
		if (events[i] && !g_ptr_array_find(finding->evidence, events[i], NULL))
			g_ptr_array_add(finding->evidence, (void *)events[i]);
	return finding;
}
