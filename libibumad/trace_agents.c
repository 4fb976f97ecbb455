// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Wrappers for opening ports and registering agents. */
#include <string.h>

#include <infiniband/umad_types.h>

#include "trace_sites.h"

#define WANTED(call) rdma_trace_call_wanted(rdma_core_umad, call)

static int open_port(typeof(umad_open_port) *real, const char *ca_name, int portnum)
{
	struct rdma_core_umad_open_port e = {
		.format_version = RDMA_TRACE_FORMAT,
		.dev = ca_name ?: "",
		.port_num = portnum ?: RDMA_ABSENT,
	};
	int64_t begun;
	int fd;

	rdma_trace_start(false);
	if (!WANTED(open_port))
		return real(ca_name, portnum);

	e.pid = getpid();
	begun = rdma_trace_now();
	fd = real(ca_name, portnum);
	e.fd = fd;
	/* -EIO stands for any failure of open(), whose errno says more. */
	rdma_trace_call_done(rdma_core_umad, open_port, &e, begun,
			     fd == -EIO ? rdma_trace_errno_if(true) : (fd < 0) * -fd);
	return fd;
}

int umad_open_port(const char *ca_name, int portnum)
{
	return open_port(umad_open_port_untraced, ca_name, portnum);
}

#ifndef WITHOUT_umad_open_smi_port
int umad_open_smi_port(const char *ca_name, int portnum)
{
	return open_port(umad_open_smi_port_untraced, ca_name, portnum);
}
#endif

int umad_close_port(int portid)
{
	rdma_trace_fire(rdma_core_umad, close_port, getpid(), portid);
	return umad_close_port_untraced(portid);
}

static void fire_register(int64_t begun, int fd, const struct umad_reg_attr *attr, int agent,
			  int why)
{
	bool vendor = attr->mgmt_class >= UMAD_CLASS_VENDOR_RANGE2_START &&
		      attr->mgmt_class <= UMAD_CLASS_VENDOR_RANGE2_END;
	struct rdma_core_umad_register_agent e = {
		.pid = getpid(),
		.fd = fd,
		.mgmt_class = attr->mgmt_class,
		.class_version = attr->mgmt_class_version,
		.rmpp_version = attr->rmpp_version,
		.method_mask_low = attr->method_mask[0],
		.method_mask_high = attr->method_mask[1],
		.oui = vendor ? (int64_t)attr->oui : RDMA_ABSENT,
		.agent = agent,
	};

	rdma_trace_call_done(rdma_core_umad, register_agent, &e, begun, why);
}

/* The older calls return -EPERM for any failure of their ioctl. */
static int fire_old_register(int64_t begun, int fd, struct umad_reg_attr *attr,
			     const long *method_mask, int agent)
{
	if (method_mask)
		memcpy(attr->method_mask, method_mask, sizeof(attr->method_mask));
	fire_register(begun, fd, attr, agent,
		      agent == -EINVAL ? EINVAL : rdma_trace_errno_if(agent < 0));
	return agent;
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
		  long method_mask[16 / sizeof(long)])
{
	struct umad_reg_attr attr = {
		.mgmt_class = mgmt_class,
		.mgmt_class_version = mgmt_version,
		.oui = UMAD_OPENIB_OUI,
		.rmpp_version = rmpp_version,
	};
	int64_t begun = WANTED(register_agent) ? rdma_trace_now() : 0;
	int agent =
		umad_register_untraced(portid, mgmt_class, mgmt_version, rmpp_version, method_mask);

	return begun ? fire_old_register(begun, portid, &attr, method_mask, agent) : agent;
}

int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3],
		      long method_mask[16 / sizeof(long)])
{
	struct umad_reg_attr attr = {
		.mgmt_class = mgmt_class,
		.mgmt_class_version = 1,
		.rmpp_version = rmpp_version,
	};
	int64_t begun = WANTED(register_agent) ? rdma_trace_now() : 0;
	int agent = umad_register_oui_untraced(portid, mgmt_class, rmpp_version, oui, method_mask);

	if (!begun)
		return agent;
	if (oui)
		attr.oui = oui[0] << 16 | oui[1] << 8 | oui[2];
	return fire_old_register(begun, portid, &attr, method_mask, agent);
}

int umad_register2(int port_fd, struct umad_reg_attr *attr, uint32_t *agent_id)
{
	int64_t begun = WANTED(register_agent) ? rdma_trace_now() : 0;
	int ret = umad_register2_untraced(port_fd, attr, agent_id);

	if (begun && attr)
		fire_register(begun, port_fd, attr, ret ? RDMA_ABSENT : (int)*agent_id, ret);
	return ret;
}

int umad_unregister(int portid, int agentid)
{
	struct rdma_core_umad_unregister_agent e = { .fd = portid, .agent = agentid };
	int64_t begun;
	int ret;

	if (!WANTED(unregister_agent))
		return umad_unregister_untraced(portid, agentid);

	e.pid = getpid();
	begun = rdma_trace_now();
	ret = umad_unregister_untraced(portid, agentid);
	rdma_trace_call_done(rdma_core_umad, unregister_agent, &e, begun, rdma_trace_errno_if(ret));
	return ret;
}
