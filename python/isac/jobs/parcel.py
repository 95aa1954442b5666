"""How a job travels to a Dask worker, and what the worker does with it.

The scheduler sees only bytes and `pickle.loads`, so it needs no gr-isac.
"""

import io
import pickle
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .identity import TRAINING, Job, code_digest, is_model

KEPT_MODELS = 8
_TRAINING_LOCK = threading.Lock()


@lru_cache(KEPT_MODELS)
def _kept(pickled: bytes) -> Any:
    """A worker builds a model once, and later jobs find the tables that earlier ones sampled."""
    return pickle.loads(pickled)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        return (_kept, (pickle.dumps(value),)) if is_model(value) else NotImplemented


def _unpack(digests: dict[str, str], pickled_job: bytes) -> Any:
    """Checks each time, since workers may join at any time."""
    for package, wanted in digests.items():
        if (found := code_digest(package)) != wanted:
            raise ImportError(f"its {package} is another version (code {found}, here {wanted})")
    # The threads of a process share torch's random numbers.
    with _TRAINING_LOCK if pickled_job and TRAINING in digests else nullcontext():
        return pickle.loads(pickled_job)() if pickled_job else None


@dataclass
class _Parcel:
    digests: dict[str, str]
    pickled_job: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.digests, self.pickled_job)


def pack(packages: tuple[str, ...], job: Job | None = None) -> bytes:
    """`pickle.loads` of this runs the job, or raises ImportError if `packages` differ there."""
    file = io.BytesIO()
    if job is not None:
        _Pickler(file).dump(job)
    return pickle.dumps(_Parcel({name: code_digest(name) for name in packages}, file.getvalue()))
