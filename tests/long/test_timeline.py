# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What Perfetto's own UI makes of the timelines of real programs. Each test leaves a screenshot."""
import contextlib

from lib.ask_next import RANKS, record_ask_next
from lib.readers import rdma_trace, report
from lib.record import Record
from long.perfetto import opened

ARROWS = "from flow join slice sent on sent.id = slice_out join slice came on came.id = slice_in"


@contextlib.contextmanager
def timeline(tmp_path, *words):
    result = rdma_trace("export", "-o", tmp_path / "timeline.json", *words)
    assert result.returncode == 0, result.stderr
    with opened(tmp_path / "timeline.json") as page:
        assert page.query("select name from stats where value and severity != 'info'") == []
        assert page.query("select name from slice where dur < 0") == []
        yield page
        page.screenshot(tmp_path / "timeline.png")


def test_a_job_that_hangs(guest, tmp_path):
    steps = 4
    with timeline(tmp_path, record_ask_next(guest, "unpolled", steps)) as page:
        names = page.query("select name from process where name is not null order by name")
        assert names == [[f"rank {rank}: ask-next on guest1"] for rank in range(RANKS)]
        # From each rank, a question to the next and an answer to the previous in each step.
        assert page.query(f"select substr(sent.name, -9), substr(came.name, -11), count(*) {ARROWS}"
                          " group by 1, 2") == \
            [[f"to rank {to}", f"from rank {by}", steps]
             for to in range(RANKS) for by in range(RANKS) if to != by]
        assert page.query("select name, count(*) from counter_track group by name") == \
            [[name, RANKS]
             for name in ("received bytes/s", "receives pending", "sends pending", "sent bytes/s")]
        marks = page.query("select extract_arg(arg_set_id, 'args.summary') from slice "
                           "where name like 'not-polling: rank _'")
        assert ["circle" in summary for [summary] in marks] == [True, True]


def test_arrows_cross_hosts_whose_clocks_differ(guest_pair, tmp_path):
    server, client = guest_pair
    server.run("date --set '3 hours ago'")
    records = [Record(server, "ibv_rc_pingpong -g 1 -n 50".split())]
    server.wait_listening(18515)
    records.append(Record(client, f"ibv_rc_pingpong -g 1 -n 50 {server.address}".split()))
    with timeline(tmp_path, *(record.wait().folder for record in records)) as page:
        [[arrows, longest]] = page.query(f"select count(*), max(came.ts - sent.ts) {ARROWS}")
        assert arrows == 100 and longest < 60e9
        assert len(page.query("select name from process where name like '%clock moved%'")) == 1
    [clock] = report(*(record.folder for record in records))["clocks"]
    assert 0 < clock["max_ahead_ns"] - clock["min_ahead_ns"] < 1e9
