// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <unistd.h>

#include "message.h"
#include "spool.h"

bool spool_is_sound(const struct spool *spool)
{
	if (!spool->error)
		return true;
	complain("cannot keep a temporary file in %s: %s", g_get_tmp_dir(),
		 g_strerror(spool->error));
	advise("Set TMPDIR to a folder that has room for three times the trace.");
	return false;
}

bool spool_open(struct spool *spool)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "rdma-trace-XXXXXX", NULL);
	int fd = g_mkstemp(path);

	*spool = (struct spool){ fd < 0 ? NULL : fdopen(fd, "w+") };
	spool->error = spool->file ? 0 : errno;
	if (fd >= 0)
		unlink(path);
	return spool_is_sound(spool);
}

static void add(struct spool *spool, const struct step *step)
{
	spool->steps++;
	if (!spool->error && !fwrite_unlocked(step, sizeof(*step), 1, spool->file))
		spool->error = errno;
}

static struct step request_step(enum step_kind kind, const struct queue *queue,
				const struct request *request)
{
	const struct object *owner = queue->owner;

	return (struct step){
		.kind = kind,
		.queue = queue,
		.connection = owner->kind == OBJECT_QP ? AS(qp, owner)->connection : NULL,
		.posted = request->post->time,
		.time = request->post->time,
		.wr_id = request->wr_id,
		.ordinal = request->ordinal,
		.length = request->length,
		.opcode = request->opcode,
		.status = RDMA_ABSENT,
		.signalled = request->signalled,
	};
}

static void posted(void *spool, const struct queue *queue, const struct request *request)
{
	struct step step = request_step(STEP_POSTED, queue, request);

	add(spool, &step);
}

static void ended(void *spool, const struct queue *queue, const struct request *request,
		  const struct event *completion)
{
	const struct source *source = request->post->source;
	const struct event *end = completion ?: queue->owner->freed;
	struct step step = request_step(STEP_ENDED, queue, request);

	if (completion)
		step.status = status_of(completion);
	if (completion || source->recorded[EV(completion)])
		step.time = MAX(end ? end->time : source->end, step.posted);
	add(spool, &step);
}

static void received(void *spool, const struct connection *connection,
		     const struct event *completion)
{
	add(spool, &(struct step){ .kind = STEP_RECEIVED,
				   .queue = &connection->qp->queue[RECV],
				   .connection = connection,
				   .time = completion->time,
				   .ordinal = connection->received,
				   .length = VERBS(completion, completion)->byte_len });
}

struct watcher spool_watcher(struct spool *spool)
{
	return (struct watcher){ posted, ended, received, spool };
}

void spool_rewind(struct spool *spool)
{
	if (!spool->error && fseek(spool->file, 0, SEEK_SET))
		spool->error = errno;
}

bool spool_next(struct spool *spool, struct step *step)
{
	if (fread_unlocked(step, sizeof(*step), 1, spool->file))
		return true;
	if (ferror(spool->file))
		spool->error = errno;
	return false;
}

void spool_close(struct spool *spool)
{
	fclose(spool->file);
}
