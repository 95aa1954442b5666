import os
import subprocess
import sys
from pathlib import Path

import pytest
from gnuradio.isac.benchmarks.polar import instruction_sets

ROOT = Path(__file__).parents[2]
KERNELS = ("code", "codec", "crc", "doubles", "plan", "reliability", "kernels")


@pytest.mark.sanitizers
@pytest.mark.timeout(300)
def test_kernels_are_clean_under_asan_and_ubsan(tmp_path):
    # One unit and one instruction set keep the build short.
    sources = [ROOT / f"lib/polar/{name}.cc" for name in KERNELS]
    sources.append(Path(__file__).with_name("exercise_kernels.cc"))
    (tmp_path / "all.cc").write_text("".join(f'#include "{source}"\n' for source in sources))
    build = [
        *(os.environ.get("CXX", "c++"), "all.cc", "-o", "exercise", "-std=c++20", "-Og"),
        *("-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"),
        *("-DHWY_COMPILE_ONLY_STATIC=", f"-DHWY_BASELINE_TARGETS=HWY_{instruction_sets()[0]}"),
        *(f"-I{ROOT}/lib", f"-I{ROOT}/include", f"-I{sys.prefix}/include"),
        *(f"-L{sys.prefix}/lib", f"-Wl,-rpath,{sys.prefix}/lib", "-lhwy"),
    ]
    for command in (build, ["./exercise"]):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert done.stdout.strip().isdigit()
