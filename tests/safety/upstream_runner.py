# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""upstream_runner.py SOURCE RESULTS [TEST...]: upstream's tests, each with a time limit.

They share one process, as under upstream's own runner. One that kills it or runs out of
time is written down as such, and a new process goes on with the next.
"""
import functools
import json
import os
import random
import signal
import sys
import unittest

SECONDS_PER_TEST = 240


def cases(suite):
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def outcome(test):
    result = unittest.TestResult()
    random.seed(test.id())
    unittest.TestSuite([test]).run(result)
    for name, entries in ("error", result.errors), ("fail", result.failures), \
            ("skip", result.skipped):
        if entries:
            return name, entries[0][1]
    return "pass", ""


def note(results, name, *what):
    with open(results, "a") as file:
        print(json.dumps([name, *what]), file=file)


def work(tests, results):
    os.setpgid(0, 0)
    for test in tests:
        signal.alarm(SECONDS_PER_TEST)
        note(results, test.id(), *outcome(test))
    with open("/proc/self/maps") as maps, open(f"{results}.maps", "w") as copy:
        copy.write(maps.read())
    os._exit(0)


def main(source, results, *chosen):
    # Last, because the source has a pyverbs folder that is not built.
    sys.path += [source, f"{source}/tests"]
    sys.argv[1:] = ["--dev", "rxe0", "--gid", "1"]
    package = __import__("tests")
    package.parser.parse_args()
    # Each test would start `rdma` and `ip` for the same two answers, which doubles the run.
    case = package.base.RDMATestCase
    for name in "get_net_name", "get_ip_mac_address":
        setattr(case, name, staticmethod(functools.cache(getattr(case, name))))
    tests = [test for test in cases(unittest.defaultTestLoader.loadTestsFromModule(package))
             if not chosen or test.id() in chosen]

    def left():
        with open(results, "a+") as file:
            file.seek(0)
            return tests[len(file.readlines()):]

    while left():
        worker = os.fork()
        if not worker:
            work(left(), results)
        os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
        os.killpg(worker, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        if status and left():
            note(results, left()[0].id(), "time-out" if status == -signal.SIGALRM else "crash",
                 str(status))


if __name__ == "__main__":
    main(*sys.argv[1:])
