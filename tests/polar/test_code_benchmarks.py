from gnuradio.isac.benchmarks.polar import fec, nr


def test_the_fec_suite_times_every_block(monkeypatch):
    monkeypatch.setattr(fec, "LENGTHS", (256,))
    monkeypatch.setattr(fec, "SHORTEST_RUN_S", 0)
    table, threads = fec.tables(full=True)
    assert float(threads.rows[0]["ours"]) > 0
    assert {row["block"].split()[0] for row in table.rows} == {"stream", "async", "tagged"}
    assert sum(row["gr-fec"] != "-" for row in table.rows) == len(table.rows) - 1


def test_the_nr_suite_times_a_code(monkeypatch):
    monkeypatch.setattr(nr, "UPLINK_SIZES", ((100, 200),))
    monkeypatch.setattr(nr, "PULSE_SIZES", ())
    (row,) = next(nr.tables(full=False)).rows
    assert row.pop("code") == "uplink (100, 200)"
    assert all(float(figure) > 0 for figure in row.values())
