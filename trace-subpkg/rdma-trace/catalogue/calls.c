// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "calls.h"

#include <string.h>

#include <glib.h>

struct row {
	int kind;
	/* Each is followed by a space. One that ends with * is a prefix. */
	const char *names;
};

/* clang-format off */
static const struct row calls[] = {
	/* MPI */
	{ CALL_AWAITS, "MPI_Recv MPI_Probe MPI_Mprobe MPI_Mrecv MPI_Send MPI_Ssend MPI_Win_wait " },
	{ CALL_MEETS, "MPI_Barrier MPI_Bcast MPI_Reduce MPI_Allreduce MPI_Reduce_scatter* "
		      "MPI_Gather MPI_Gatherv MPI_Scatter MPI_Scatterv MPI_Allgather MPI_Allgatherv "
		      "MPI_Alltoall MPI_Alltoallv MPI_Alltoallw MPI_Scan MPI_Exscan MPI_Neighbor_all* "
		      "MPI_Sendrecv* MPI_Wait* MPI_Comm_dup MPI_Comm_split* MPI_Comm_create* "
		      "MPI_Win_fence MPI_Finalize " },
	{ CALL_POLLS, "MPI_Test* MPI_Iprobe MPI_Improbe opal_progress " },
	{ CALL_COPIES, "MPI_Reduce_local MPI_Pack MPI_Unpack ompi_op_* opal_convertor_* "
		       "opal_generic_simple_* opal_datatype_copy* MPIR_Typerep_* MPIR_Localcopy " },
	{ CALL_IO, "MPI_File_* " },
	/* UCX, libfabric and verbs */
	{ CALL_POLLS, "ucp_worker_progress ucp_worker_wait ucp_worker_flush ucp_ep_flush "
		      "ofi_cq_read* ofi_cq_sread* ofi_cntr_wait fi_cq_read* fi_cq_sread* fi_cntr_wait "
		      "ibv_poll_cq ibv_get_cq_event " },
	{ CALL_COPIES, "ibv_reg_* ibv_dereg_mr " },
	/* gloo */
	{ CALL_MEETS, "gloo::transport::ibverbs::Buffer::wait* gloo::transport::tcp::Buffer::wait* "
		      "gloo::transport::tcp::UnboundBuffer::wait* "
		      "gloo::transport::ibverbs::UnboundBuffer::wait* " },
	{ CALL_HELPS, "gloo::transport::ibverbs::Device::loop gloo::transport::tcp::Loop::run " },
	/* NCCL */
	{ CALL_POLLS, "ncclIbTest ncclIbIsend " },
	{ CALL_MEETS, "bootstrapAllGather bootstrapBarrier bootstrapIntraNodeBarrier " },
	{ CALL_HELPS, "ncclProxyProgress ncclProxyService* ncclIbAsyncThreadMain rasThreadMain " },
	/* libc */
	{ CALL_POLLS, "sched_yield " },
	{ CALL_COPIES, "memcpy memmove memset __memcpy_* __memmove_* __memset_* process_vm_* " },
	{ CALL_IO, "read readv pread pread64 preadv write writev pwrite pwrite64 pwritev fread fwrite "
		   "fprintf fflush fclose fopen open open64 openat fsync fdatasync msync sync " },
	{ CALL_LOCKS, "pthread_mutex_lock pthread_mutex_timedlock pthread_rwlock_* flock lockf " },
	{ CALL_SLEEPS, "sleep usleep nanosleep clock_nanosleep " },
	{ CALL_RESTS, "pthread_join __pthread_clockjoin_ex pthread_cond_* pthread_barrier_wait "
		      "__new_sem_wait* sem_wait sem_timedwait sem_clockwait syscall poll ppoll select pselect "
		      "epoll_wait epoll_pwait accept accept4 sigwait sigtimedwait " },
	{ CALL_STARTS, "__libc_start_main __libc_start_main_impl __libc_start_call_main start_thread "
		       "clone clone3 __clone __clone3 " },
	{ CALL_MAIN, "main " },
	{},
};

static const struct row libraries[] = {
	{ LIBRARY_C, "libc.so* libc-2.* libpthread* " },
	{ LIBRARY_RUNTIME, "[vdso] linux-vdso* ld-linux* libm.so* librt.so* libstdc++* libgcc_s* "
			   "libgomp* libomp* libiomp* libevent* liblttng* liburcu* " },
	{ LIBRARY_MESSAGING, "libmpi.so* libmpi_* libmpich* libmpifort* libopen-pal* libopen-rte* "
			     "libpmix* mca_* libmca_* libhcoll* libucc* libucp* libuct* libucs* "
			     "libucm* libfabric* libgloo* libnccl* librccl* libibverbs* librdmacm* "
			     "libmlx5* libefa* librxe* librdma-core-trace* " },
	{ LIBRARY_GPU, "libcuda* libamdhip* libhsa-runtime* libze_* " },
	{},
};
/* clang-format on */

static int kind_in(const struct row *rows, const char *name)
{
	for (; *name && rows->names; rows++) {
		for (const char *at = rows->names, *end; (end = strchr(at, ' ')); at = end + 1) {
			size_t length = end - at - (end[-1] == '*');

			if (!strncmp(name, at, length) && (end[-1] == '*' || !name[length]))
				return rows->kind;
		}
	}
	return 0;
}

enum call_kind call_kind_of(const char *function)
{
	/* MPI's profiling interface has each function again, with a P in front. */
	return kind_in(calls, function + g_str_has_prefix(function, "PMPI_"));
}

enum library_kind library_kind_of(const char *module)
{
	return kind_in(libraries, module);
}
