// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sends the older forms to ibv_reg_mr_iova2(). In some releases that calls them, which is no second event. */
#undef ibv_reg_mr_iova2_untraced

static __thread bool registering __attribute__((tls_model("initial-exec")));

struct ibv_mr *register_once(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     unsigned int access)
{
	bool was_registering = registering;
	struct ibv_mr *mr;

	registering = true;
	mr = ibv_reg_mr_iova2_untraced(pd, addr, length, iova, access);
	registering = was_registering;
	return mr;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	return registering ? ibv_reg_mr_untraced(pd, addr, length, access) :
			     ibv_reg_mr_iova2(pd, addr, length, (uintptr_t)addr, access);
}

struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			       int access)
{
	return registering ? ibv_reg_mr_iova_untraced(pd, addr, length, iova, access) :
			     ibv_reg_mr_iova2(pd, addr, length, iova, access);
}
