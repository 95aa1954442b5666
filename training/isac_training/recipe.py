"""Every setting of a training, with its default, its limits and its command-line option."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

# Where QAM with four interleaved (64,32) polar codewords reaches a BER near 1e-4 in AWGN.
_WORKING_SNR_DB = {2: 4.5, 3: 8.5, 4: 11.0, 5: 14.0, 6: 16.0}
_FADING_MARGIN_DB = 4.0
_MAX_SHAPED_CARRIERS = 256
_MAX_BATCH_SAMPLES = 1 << 23

_PAPER = {
    "objective": "paper",
    "weight": 0.5,
    "learning_rate": 0.003,
    "schedule": "constant",
    "batch_size": 400,
    "epochs": 300,
    "snr_db": (0.0, 20.0),
}
_DEFAULTS_BY_KIND: dict[str, dict[str, Any]] = {
    "shaped": {},
    "lookup": _PAPER | {"batches_per_epoch": 4, "calibration_batches": 3000},
    "block": _PAPER | {"batches_per_epoch": 20, "snr_db": (8.0, 14.0)},
}
KINDS = tuple(_DEFAULTS_BY_KIND)


def _setting(default: Any, help: str, **details: Any) -> Any:
    """`details` may give `choices`, `limits`, `flag`, the `kinds` that have this setting, and
    `number` for one number whose default is None."""
    return field(default=default, metadata={"help": help, **details})


@dataclass(frozen=True)
class Recipe:
    """What to train, and how. Make one with `Recipe.of`, which knows each kind's defaults."""

    kind: str = _setting("shaped", "the kind of network", choices=KINDS)
    bits_per_symbol: int = _setting(4, "bits on each carrier", limits=(2, 6))
    carriers: int = _setting(64, "carriers in a pulse (at most 256 if shaped)", limits=(64, 1024))
    steps: int = _setting(5, "shaping steps in the mapper", limits=(1, 32), kinds=("shaped",))

    objective: str = _setting(
        "coded",
        "paper: cross-entropy + λ/PSLR; coded: a bound on the coded error rate − λ × PSLR, in dB",
        choices=("coded", "paper"),
    )
    weight: float = _setting(0.2, "λ, the weight of sensing", limits=(0, 1e6), flag="--lambda")
    channel: str = _setting(
        "awgn", "the channel in training", choices=("awgn", "rayleigh", "rayleigh-per-sample")
    )
    snr_db: tuple[float, float] = _setting(
        (11.0, 11.0), "Es/N0 in training: one value, or the two ends of a range", limits=(-20, 60)
    )
    amplifier_backoff_db: float | None = _setting(
        None, "of a Rapp amplifier, from saturation (default: none)", limits=(-20, 100), number=True
    )
    amplifier_smoothness: float = _setting(2.0, "the amplifier's p", limits=(0.5, 100))
    phase_noise_deg: float = _setting(0.0, "RMS phase noise", limits=(0, 180))
    phase_noise_bandwidth_hz: float = _setting(100e3, "of the phase noise", limits=(0, 1e11))
    rate_hz: float = _setting(20e6, "the sample rate, at twice the bandwidth", limits=(1, 1e11))

    acf: str = _setting("aperiodic", "which autocorrelation", choices=("aperiodic", "periodic"))
    oversampling: int = _setting(1, "lags per range cell", limits=(1, 8))
    window: str = _setting(
        "none", "the radar's weighting across the band", choices=("none", "hann", "hamming")
    )
    lags: tuple[float, float] | None = _setting(
        None,
        "first and last lag that matter, in range cells (default: all outside the main lobe)",
        limits=(0.5, 1024),
    )

    learning_rate: float = _setting(0.03, "Adam's step size", limits=(1e-9, 1e9))
    schedule: str = _setting("cosine", "of the learning rate", choices=("cosine", "constant"))
    batch_size: int = _setting(256, "pulses in a batch", limits=(16, 65536))
    epochs: int = _setting(150, "epochs", limits=(1, 1_000_000))
    batches_per_epoch: int = _setting(10, "batches in an epoch", limits=(1, 100_000))
    calibration_batches: int = _setting(
        0,
        "further batches that fit the demapper to every noise level",
        limits=(0, 1_000_000),
        kinds=("lookup",),
    )
    decoder_batches: int = _setting(
        0, "further batches that train weights for the (64,32) decoder", limits=(0, 1_000_000)
    )
    seed: int = _setting(42, "the same seed gives the same model", limits=(0, 2**32 - 1))

    @classmethod
    def of(cls, kind: str = "shaped", **settings: Any) -> "Recipe":
        """The defaults of `kind`, with `settings` in their place. `snr_db` may be one number."""
        defaults = _DEFAULTS_BY_KIND.get(kind, {})
        if kind == "shaped":
            snr_db = _WORKING_SNR_DB.get(settings.get("bits_per_symbol", 4), 0.0)
            fades = settings.get("channel", "awgn") != "awgn"
            defaults = defaults | {"snr_db": snr_db + _FADING_MARGIN_DB * fades}
        settings = defaults | settings
        if isinstance(settings.get("snr_db"), int | float):
            settings["snr_db"] = (settings["snr_db"],) * 2
        for name in ("snr_db", "lags"):
            if settings.get(name) is not None:
                settings[name] = tuple(map(float, settings[name]))
        return cls(kind, **settings)

    def __post_init__(self) -> None:
        for setting in fields(self):
            self._check(setting.name, setting.default, setting.metadata)
        if self.kind == "shaped" and self.carriers > _MAX_SHAPED_CARRIERS:
            raise ValueError(
                f"a shaped model has at most {_MAX_SHAPED_CARRIERS} carriers, not {self.carriers}"
            )
        if self.carriers % 16:
            raise ValueError(f"carriers must be a multiple of 16, not {self.carriers}")
        if self.decoder_batches and self.bits_per_pulse % 64:
            raise ValueError("decoder weights need a pulse of whole 64-bit codewords")
        samples = self.batch_size * self.carriers * self.oversampling
        if samples * (self.steps if self.kind == "shaped" else 1) > _MAX_BATCH_SAMPLES:
            raise ValueError("a batch would not fit in memory: lower batch_size")

    def _check(self, name: str, default: Any, details: Any) -> None:
        value = getattr(self, name)
        if value != default and self.kind not in details.get("kinds", (self.kind,)):
            raise ValueError(f"{name} does not apply to the kind {self.kind}")
        if "choices" in details:
            if value not in details["choices"]:
                raise ValueError(
                    f"{name} must be one of {', '.join(details['choices'])}, not {value!r}"
                )
            return
        if value is None and default is None:
            return
        is_pair = not (isinstance(default, int | float) or details.get("number"))
        if is_pair and not (isinstance(value, tuple) and len(value) == 2 and value[0] <= value[1]):
            raise ValueError(f"{name} must be a lower and an upper end, not {value!r}")
        low, high = details["limits"]
        whole = isinstance(default, int)
        for number in value if is_pair else (value,):
            typed = isinstance(number, int if whole else int | float)
            if not (typed and math.isfinite(number) and low <= number <= high):
                what = "a whole number" if whole else "a number"
                raise ValueError(f"{name} must be {what} from {low} to {high}, not {number!r}")

    @property
    def bits_per_pulse(self) -> int:
        return self.carriers * self.bits_per_symbol

    @property
    def has_own_measure(self) -> bool:
        """Whether sidelobes are measured otherwise than by the aperiodic ACF at sample lags."""
        measure = ("acf", "oversampling", "window", "lags")
        return any(getattr(self, name) != getattr(Recipe, name) for name in measure)

    def options(self) -> list[str]:
        """The command-line words that give this recipe: what differs from its kind's defaults."""
        selectors = {"bits_per_symbol": self.bits_per_symbol, "channel": self.channel}
        defaults = vars(Recipe.of(self.kind, **selectors))
        defaults = defaults | {name: getattr(Recipe, name) for name in ("kind", *selectors)}
        words = []
        for name, value in vars(self).items():
            if value != defaults[name]:
                words += [flag(name), *map(str, value if isinstance(value, tuple) else (value,))]
        return words


def flag(name: str) -> str:
    """The command-line option of a setting."""
    return Recipe.__dataclass_fields__[name].metadata.get("flag", "--" + name.replace("_", "-"))
