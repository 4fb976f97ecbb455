// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* subscribe SM_LID: asks the subnet manager for reports of ports that go away. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <infiniband/umad_sm.h>

#define TID 0x5151
#define PATIENCE_MS 200000

static void fill_request(struct umad_sa_packet *request)
{
	/* InformInfo, from lid_range_begin: all ports, generic, subscribe, any type. */
	static const uint8_t inform[] = { 0xff, 0xff, 0,    0,
					  0,	0,    1,    1,
					  0xff, 0xff, 0,    UMAD_SM_GID_OUT_OF_SERVICE_TRAP,
					  0,	0,    1,    18,
					  0,	0xff, 0xff, 0xff };

	request->mad_hdr = (struct umad_hdr){
		.base_version = UMAD_BASE_VERSION,
		.mgmt_class = UMAD_CLASS_SUBN_ADM,
		.class_version = UMAD_SA_CLASS_VERSION,
		.method = UMAD_METHOD_SET,
		.tid = htobe64(TID),
		.attr_id = htobe16(UMAD_ATTR_INFORM_INFO),
	};
	memcpy(request->data + 16, inform, sizeof(inform));
}

int main(int argc, char **argv)
{
	static uint64_t buffer[128];
	long methods[16 / sizeof(long)] = { 1 << UMAD_METHOD_REPORT };
	int port = umad_open_port(NULL, 0);
	int agent = umad_register(port, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, methods);
	struct umad_sa_packet *mad = umad_get_mad(buffer);
	int length = sizeof(*mad);

	if (argc < 2 || port < 0 || agent < 0)
		errx(1, "no LID given, or no port to use");
	fill_request(mad);
	umad_set_addr(buffer, atoi(argv[1]), 1, 0, UMAD_QKEY);
	if (umad_send(port, agent, buffer, length, PATIENCE_MS, 0) ||
	    umad_recv(port, buffer, &length, -1) < 0)
		err(1, "subscribing");
	printf("subscribed with status %d\n", be16toh(mad->mad_hdr.status));
	umad_unregister(port, agent);
	return umad_close_port(port);
}
