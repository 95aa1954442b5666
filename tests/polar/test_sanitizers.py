from pathlib import Path

import pytest
from gnuradio.isac.benchmarks.polar.codec import instruction_sets
from sanitized import ROOT, run_sanitized

KERNELS = ("code", "codec", "crc", "doubles", "plan", "reliability", "kernels")


@pytest.mark.sanitizers
@pytest.mark.timeout(300)
def test_kernels_are_clean_under_asan_and_ubsan(tmp_path):
    sources = [ROOT / f"lib/polar/{name}.cc" for name in KERNELS]
    sources.append(Path(__file__).with_name("exercise_kernels.cc"))
    one_target = "-DHWY_COMPILE_ONLY_STATIC=", f"-DHWY_BASELINE_TARGETS=HWY_{instruction_sets()[0]}"
    assert run_sanitized(tmp_path, sources, ["-Og", *one_target, "-lhwy"]).strip().isdigit()
