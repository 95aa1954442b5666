"""Regenerates the figures and tables of the paper that gr-isac implements (docs/paper.md)."""

from concurrent.futures import Executor
from pathlib import Path

from . import complexity, plan
from .findings import Findings
from .jobs import run_jobs


def reproduce(
    train: plan.Training,
    size: plan.Size,
    folder: Path,
    executor: Executor | None = None,
    progress: bool = False,
) -> Findings:
    """Runs the jobs whose results `folder` does not hold yet, then takes the timings.

    `train` is `isac_training.experiment.training_run`. No two of the `executor`'s workers may be
    threads of one process.
    """
    trainings, of_models = plan.training_jobs(train, size), plan.model_jobs(size)
    found = run_jobs(trainings | of_models, folder, executor, "models" if progress else None)
    trained = {label: found[label] for label in trainings}
    of_tables = plan.table_jobs(trained, size)
    tables = run_jobs(of_tables, folder, executor, "learned tables" if progress else None)
    # Times belong to this machine and moment. They are never kept, and nothing runs beside them.
    timed = {
        (word, name): measure(name, size.timing_s)
        for word, measure in (
            ("networks", complexity.measure_networks),
            ("decoder", complexity.time_decoder),
        )
        for name in plan.LEARNED
    }
    return Findings(size, trained, tables, {label: found[label] for label in of_models}, timed)
