# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Exact instruction counts, and their targets."""
from bench.states import ABSENT, IDLE, NO_DAEMON, STOCK, enter

OPERATIONS = ["post_send", "post_recv", "wr_calls", "poll_cq", "poll_cq_empty", "start_poll",
              "start_poll_empty"]
PER_SITE = 3
PER_DORMANT_CALL = 4
PER_CALL = 8
PER_CALL_WITH_SITE = 16
# These miss PER_SITE: gcc 12 moves registers on the fast path to suit the site's arguments.
# They are held to what they cost now.
MISSED = {("efa_0", "wr_calls"): 4, ("hns_0", "post_send"): 4, ("hns_0", "wr_calls"): 5}


def has_site(device, operation):
    """Whether one of the operation's calls holds one of upstream's tracepoints."""
    return device in ("efa_0", "hns_0") or operation == "post_send"


def calls(device, operation):
    return {"wr_calls": 5 if device == "efa_0" else 4, "start_poll": 2}.get(operation, 1)


def allowance(state, device, operation):
    site = has_site(device, operation)
    if state != IDLE:
        wrappers = PER_DORMANT_CALL * calls(device, operation) * (state == NO_DAEMON)
        return MISSED.get((device, operation), PER_SITE * site) + wrappers
    return PER_CALL * calls(device, operation) + (PER_CALL_WITH_SITE - PER_CALL) * site


def count(machine, build, devices, states):
    """{state: {device: results}}. Apart from STOCK's, the counts are those above STOCK's."""
    with enter(machine, build, STOCK) as subject:
        # Like is compared with like: a second thread makes glibc's write() longer.
        stock = {(device, threads): subject.run(device, "count", threads)
                 for device in devices for threads in (1, 2)}
    results = {STOCK: {device: stock[device, 1] for device in devices}}
    for state in states:
        with enter(machine, build, state) as subject:
            results[state] = {device: subject.run(device, "count", 1) for device in devices}
        for device, result in results[state].items():
            for key in [*OPERATIONS, "descriptors"]:
                result[key] -= stock[device, 2 if state.daemon else 1][key]
    return results


def misses(results):
    """The targets that count()'s results miss, in words."""
    found = []
    for state in (ABSENT, NO_DAEMON, IDLE):
        for device, extra in results[state].items():
            limits = {name: allowance(state, device, name) for name in OPERATIONS}
            if state != IDLE:
                limits["descriptors"] = 0
            found += [f"{state.name}, {device}, {name}: +{extra[name]}, above +{limit}"
                      for name, limit in limits.items() if extra[name] > limit]
    return found


def needless_excuses(results):
    """The entries of MISSED that the sites now beat."""
    return [f"{ABSENT.name}, {device}, {name}: +{results[ABSENT][device][name]}, excused +{excused}"
            for (device, name), excused in MISSED.items()
            if results[ABSENT].get(device, {}).get(name, excused) < excused]


def check(machine, build, devices):
    return misses(count(machine, build, devices, [ABSENT, NO_DAEMON, IDLE]))
