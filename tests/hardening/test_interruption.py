import runpy
import tempfile
from pathlib import Path

import pytest
from fake_radio import isolated
from gnuradio.isac.cli import COMMANDS

SCRIPT = runpy.run_path(str(Path(__file__).with_name("interrupt.py")))
# One is done after 512 pulses, and the other becomes the Companion.
WITHOUT_A_MIDDLE = {"calibrate", "companion"}


def test_every_command_is_tried():
    assert {case.split()[0] for case in SCRIPT["CASES"]} | WITHOUT_A_MIDDLE == set(COMMANDS)


@pytest.mark.parametrize("command", SCRIPT["CASES"])
@isolated
def test_ctrl_c_ends_a_command_and_leaves_only_what_is_whole(command):
    with tempfile.TemporaryDirectory() as scratch:
        outcome = SCRIPT["interrupt"](command, Path(scratch), work_s=0.8)
    # Ctrl-C is how listening ends: the status then says whether anything was found.
    listens = command.startswith(("receive", "radar")) and "--usrp" in command
    assert outcome["status"] in ((0, 1, 130) if listens else (130,))
    assert outcome["debris"] == []
    assert "Traceback" not in outcome["said"]
