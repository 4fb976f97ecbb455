// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Opens the first device, and then runs itself once more under the same pid. */
#include <err.h>
#include <unistd.h>

#include <infiniband/verbs.h>

int main(int argc, char **argv)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	if (!devices || !devices[0] || !ibv_open_device(devices[0]))
		errx(1, "cannot open a device");
	if (argc > 1)
		return 0;
	execl("/proc/self/exe", argv[0], "again", NULL);
	err(1, "exec");
}
