# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Shell words that start four Open MPI ranks, with all their traffic on one RDMA device."""
MPIRUN = ("mpirun --allow-run-as-root --oversubscribe --bind-to none -np 4 --mca btl self "
          "--mca mpi_yield_when_idle 1")
# With its check of the destination GID on, UCX drops every datagram from Soft-RoCE.
UCX = ("UCX_TLS=rc_verbs,ud_verbs,self UCX_NET_DEVICES=rxe0:1 UCX_IB_GID_INDEX=1 "
       "UCX_UD_VERBS_ETH_DGID_CHECK=n")
PML_UCX = "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca osc ^ucx"
OVER_UCX = f"{UCX} {MPIRUN} {PML_UCX}"
# The same through verbs, on the software mlx5.
OVER_MLX5 = f"UCX_TLS=rc_verbs,ud_verbs,self UCX_NET_DEVICES=mlx5_0:1 {MPIRUN} {PML_UCX}"
OVER_OFI = f"FI_VERBS_IFACE=dummy0 {MPIRUN} --mca pml cm --mca mtl ofi " \
    "--mca mtl_ofi_provider_include 'verbs;ofi_rxm'"
