"""Builds and runs a C++ driver, with the kernels that it tests, under ASan and UBSan."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run_sanitized(folder, sources, options, arguments=()):
    """Returns the program's output. All sources form one unit, which keeps the build short."""
    (folder / "all.cc").write_text("".join(f'#include "{source}"\n' for source in sources))
    build = [
        *(os.environ.get("CXX", "c++"), "all.cc", "-o", "driver", "-std=c++20"),
        *("-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"),
        *("-D_GLIBCXX_ASSERTIONS", f"-I{ROOT}/lib", f"-I{ROOT}/include", f"-I{sys.prefix}/include"),
        *(f"-L{sys.prefix}/lib", f"-Wl,-rpath,{sys.prefix}/lib", *options),
    ]
    for command in (build, ["./driver", *arguments]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return done.stdout
