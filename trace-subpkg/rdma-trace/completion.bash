# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
complete -o default -W "doctor explain export list record report top" rdma-trace
