/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: what `record --check` sees of buffers and mappings. */
/* clang-format off */
#define F_SITE F_INT(uint32_t, site, "the `check_site` of its post, or 0")
#define F_MESSAGE F_OPT(int64_t, message, "how many messages its RC connection had carried that way")
#define F_LOSS F_INT(uint32_t, loss, "numbers the process's `pages_lost` events")
#define CHECKED_REQUEST F_QP F_WR_ID \
	F_ENUM(wr_opcode, opcode, "the operation; absent for a receive") \
	F_OPT_HEX(addr, "where its first entry starts") \
	F_LENGTH F_SITE

RDMA_EVENT(rdma_core_verbs, check_site, INFO,
	"With `--check`: the first post from a place in the program. It has that place's stack.",
	F_INT(uint32_t, site, "the place's number in its process"))

#define DIGEST_FIELDS F_QP F_MESSAGE \
	F_HEX(uint32_t, digest, "of its bytes, under a secret key that no trace has") \
	F_HEX(uint32_t, key_id, "the same for digests that can be compared")

RDMA_EVENT(rdma_core_verbs, sent_digest, DEBUG,
	"With `--check`: what a message held when it was posted.",
	DIGEST_FIELDS)

RDMA_EVENT(rdma_core_verbs, received_digest, DEBUG,
	"With `--check`: what a message held when its receive was polled.",
	DIGEST_FIELDS)

RDMA_EVENT(rdma_core_verbs, buffer_changed, DEBUG,
	"With `--check`: the source of a send or write changed before the completion that ended it was polled. That may be harmless.",
	CHECKED_REQUEST F_MESSAGE
	F_OPT_HEX(digest, "of the message's new bytes")
	F_INT(uint8_t, answered, "1 if a receive or read had completed since the post")
	F_OPT(int64_t, unfinished_ns, "how long after the change the request is known to have been unfinished"))

RDMA_EVENT(rdma_core_verbs, buffer_shared, DEBUG,
	"With `--check`: a receive or read was still pending when another was posted that filled the same memory.",
	CHECKED_REQUEST F_MESSAGE
	F_INT(uint8_t, signaled, "1 if it had a completion of its own")
	F_INT(uint8_t, overwritten, "1 if the memory already held, when it was polled, what it held after the other")
	F_INT(uint64_t, other_wr_id, "the other request")
	F_INT(uint32_t, other_site, "the `check_site` of that one's post, or 0"))

#define LOSS_FIELDS F_MR F_KEYS F_LOSS \
	F_OPT_HEX(iova, "where the range starts, as work requests name it") \
	F_OPT(int64_t, length, "its size") \
	F_STR(call, "the function that did it, if that was seen")

RDMA_EVENT(rdma_core_verbs, pages_lost, INFO,
	"With `--check`: part of a region was unmapped, mapped anew or discarded. That is harmless unless a request then uses it.",
	LOSS_FIELDS)

RDMA_EVENT_LIKE(rdma_core_verbs, pages_restored, pages_lost, INFO,
	"With `--check`: the shared memory of a `pages_lost` is back at its address.",
	LOSS_FIELDS)

RDMA_EVENT(rdma_core_verbs, stale_request, INFO,
	"With `--check`: the first request whose own buffer is in the range of a `pages_lost`.",
	CHECKED_REQUEST F_MR F_KEYS F_LOSS)

RDMA_EVENT(rdma_core_verbs, remote_access, DEBUG,
	"With `--check`: follows the `post_send` of a request that reaches into the peer's memory.",
	F_QP F_WR_ID F_ENUM(wr_opcode, opcode, "the operation") F_LENGTH F_SITE
	F_OPT_HEX(remote_addr, "the address at the peer")
	F_OPT_HEX(rkey, "the key to use there")
	F_INT(int64_t, begun_ns, "`CLOCK_MONOTONIC` before the device had the request"))

RDMA_EVENT(rdma_core_verbs, check_limited, INFO,
	"With `--check`: some or all of the checks could not be made.",
	F_STR(why, "the reason"))
