// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "buffers.h"
#include "cm.h"
#include "direct.h"
#include "dumps.h"
#include "fabric.h"
#include "frames.h"
#include "jobs.h"
#include "join.h"
#include "lifecycles.h"
#include "listeners.h"
#include "mads.h"
#include "memory.h"
#include "notify.h"
#include "offsets.h"
#include "pathless.h"
#include "pids.h"
#include "processes.h"
#include "progress.h"
#include "providers.h"
#include "tables.h"
#include "traffic.h"

struct model *model_new(void)
{
	struct model *model = g_new0(struct model, 1);

	model->processes = g_ptr_array_new_with_free_func(process_free);
	model->pids = pids_new();
	model->pids_seen = pair_table_new(NULL);
	model->objects = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, object_free);
	model->jobs = g_ptr_array_new_with_free_func(job_free);
	model->offsets = g_ptr_array_new_with_free_func(g_free);
	model->offsets_by_hosts = pair_table_new(NULL);
	model->dumped_jobs = g_ptr_array_new_with_free_func(dumped_job_free);
	model->ports = g_ptr_array_new_with_free_func(fabric_port_free);
	model->frames = frame_set_new();
	model->numbered_frames =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	model->qps = g_ptr_array_new();
	model->qps_by_number = pair_lists_new();
	model->windows = pair_table_new(NULL);
	model->regions = pair_table_new(NULL);
	model->port_spaces = pair_table_new(NULL);
	model->suspect_keys = g_hash_table_new(NULL, NULL);
	model->cm_ids = pair_table_new(cm_id_free);
	model->cm_successes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_event);
	model->rejects = event_array_new();
	model->open_mads = pair_table_new(drop_event);
	model->host_devices = pair_table_new(host_device_free);
	model->addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_ptr_array_unref);
	return model;
}

void model_feed(void *context, const struct event *event)
{
	struct model *model = context;
	struct process *process;

	if ((model->call_stack || event_is(event, EV_DUMP(call_stack))) &&
	    call_stacks_feed(model, event))
		return;
	if (traffic_feed(model, event) || providers_feed(model, event) ||
	    direct_feed(model, event) || dumps_feed(model, event))
		return;
	if (buffers_feed(model, event))
		return;
	lifecycles_feed(model, event);
	memory_feed(model, event);
	notify_feed(model, event);
	process = event_process(model, event);
	process_note_call(process, event);
	cm_feed(model, process, event);
	listeners_feed(model, process, event);
	mads_feed(model, process, event);
}

void model_finish(struct model *model)
{
	lifecycles_finish(model);
	direct_finish(model);
	pids_finish(model);
	jobs_gather(model);
	join_connections(model);
	join_pathless(model);
	buffers_finish(model);
	listeners_finish(model);
	offsets_find(model);
	fabric_find(model);
	progress_find(model);
}

void model_free(struct model *model)
{
	GHashTable *tables[] = {
		model->objects,		 model->pids_seen,    model->qps_by_number,
		model->windows,		 model->suspect_keys, model->cm_ids,
		model->cm_successes,	 model->open_mads,    model->host_devices,
		model->addresses,	 model->regions,      model->port_spaces,
		model->offsets_by_hosts, model->frames,	      model->numbered_frames,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_hash_table_unref(tables[i]);
	buffers_free(model->buffers);
	listeners_free(model->listeners);
	pids_free(model->pids);
	g_ptr_array_unref(model->qps);
	g_ptr_array_unref(model->jobs);
	g_ptr_array_unref(model->dumped_jobs);
	g_ptr_array_unref(model->ports);
	event_drop(model->call_stack);
	g_ptr_array_unref(model->offsets);
	g_ptr_array_unref(model->rejects);
	g_ptr_array_unref(model->processes);
	g_queue_clear(&model->freed);
	g_free(model);
}
