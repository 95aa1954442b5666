import re

from gnuradio.isac.benchmarks.polar import codec
from gnuradio.isac.cli import main


def test_bench_prints_both_decoders_and_both_error_rates(capsys, monkeypatch):
    monkeypatch.setattr(codec, "LENGTHS", (64,))
    assert main(["bench"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"\(64,32\) +8 +[\d.]+ +\d+ \(\d+x\) +\d+ \(\d+x\)", printed)
    ours, reference = map(float, re.findall(r"(0\.\d{4}) \(", printed))
    assert 0.078 < reference < 0.086
    assert abs(ours / reference - 1) < 0.05
