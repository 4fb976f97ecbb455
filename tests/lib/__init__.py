# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What the tests and ./quickstart share: builds, machines and traces."""
