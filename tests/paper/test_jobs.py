"""Jobs resume, are keyed by all their settings, and run on any executor."""

import time
from dataclasses import replace

import pytest
from gnuradio import isac
from gnuradio.isac.paper import plan
from gnuradio.isac.paper.jobs import Job, process_pool, run_jobs


def test_an_interrupted_run_resumes(tmp_path):
    calls = []

    def square(value):
        calls.append(value)
        if calls == [0, 1, 2]:
            raise KeyboardInterrupt
        return value**2

    jobs = {value: Job(square, value=value) for value in range(4)}
    with pytest.raises(KeyboardInterrupt):
        run_jobs(jobs, tmp_path, None)
    assert run_jobs(jobs, tmp_path, None) == {0: 0, 1: 1, 2: 4, 3: 9}
    assert calls == [0, 1, 2, 2, 3]


@pytest.mark.parametrize("damage", [b"", b'{"result": [1', b"{}", b"7", b"\xff"])
def test_a_damaged_result_is_made_again(tmp_path, damage):
    job = Job(dict, value=1)
    (tmp_path / job.file_name).write_bytes(damage)
    assert run_jobs({"job": job}, tmp_path, None) == {"job": {"value": 1}}


def test_quick_and_full_runs_share_no_result():
    quick, full = (
        {job.file_name for job in (plan.training_jobs(dict, size) | plan.model_jobs(size)).values()}
        for size in (plan.QUICK, plan.FULL)
    )
    assert len(quick) == len(full) > 50
    assert not quick & full


def test_a_changed_model_is_measured_again():
    model = isac.Model.load("16qam")
    changes = [{}, {"decoder_weights": {"64,32": [0.9] * 63}}]
    models = [isac.Model(replace(model.files, info=model.info | change)) for change in changes]
    models.append(isac.Model(replace(isac.Model.load("16psk").files, name="16qam")))
    same, *others = (Job(dict, model=each).file_name for each in models)
    assert same == Job(dict, model=model).file_name
    assert same not in others


def test_processes_give_the_same_results_and_end_with_an_error(tmp_path):
    jobs = {label: job for label, job in plan.model_jobs(plan.QUICK).items() if "16psk" in label}
    with pytest.raises(KeyboardInterrupt), process_pool(2) as pool:
        assert run_jobs(jobs, tmp_path / "two", pool) == run_jobs(jobs, tmp_path / "one", None)
        pool.submit(time.sleep, 3600)
        raise KeyboardInterrupt
