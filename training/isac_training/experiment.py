"""One training of `gr_isac paper`, as a function from plain settings to plain results."""

from collections.abc import Sequence
from typing import Any

import torch

from .loop import train
from .recipe import Recipe
from .symbols import label_bits


def training_run(
    epochs: int, epoch_pulses: int, tables_at_db: Sequence[float], **settings: Any
) -> dict[str, Any]:
    """The `losses` of the epochs, and the `tables` [M, 2] of a lookup model at `tables_at_db`.

    An epoch is `epoch_pulses` pulses whatever the batch size, as if it went through a data set.
    The networks start from Eq. 17. The other arguments are those of `Recipe.of`.
    """
    batch_size = settings["batch_size"]
    batches = -(-epochs * epoch_pulses // batch_size)
    recipe = Recipe.of(epochs=batches, batches_per_epoch=1, warm_up_batches=0, **settings)
    trained = train(recipe, keep_useless=True)
    loss_by_pulse = torch.tensor(trained.losses).repeat_interleave(batch_size)
    losses = loss_by_pulse[: epochs * epoch_pulses].view(epochs, -1).mean(1)

    # Every label once, at the start of a pulse.
    labels, carriers = label_bits(recipe.bits_per_symbol), recipe.carriers
    bits = labels[torch.arange(carriers) % len(labels)].view(1, -1)
    with torch.no_grad():
        pulses = [trained.mapper(bits, torch.full((1,), float(db))) for db in tables_at_db]
    return {
        "losses": losses.tolist(),
        "tables": [pulse[0, : len(labels)].tolist() for pulse in pulses],
    }
