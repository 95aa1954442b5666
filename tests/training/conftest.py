import pytest
from isac_training import link
from isac_training.saving import trained


@pytest.fixture(autouse=True)
def quick_measuring(monkeypatch):
    """A tenth of the pulses that a real training measures its constants and figures on."""
    monkeypatch.setattr(link, "_MEASURING_SYMBOLS", 1 << 17)
    monkeypatch.setattr(trained, "_FIGURE_SYMBOLS", 1 << 17)
