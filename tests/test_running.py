import pytest

from litatlas.errors import InputError
from litatlas.running import Command
from litatlas.stage_names import STAGES


def test_a_job_refuses_to_stop_before_its_own_stage(tmp_path):
    with pytest.raises(InputError, match="`--until tokenize` stops before this job's stage, `cluster`"):
        Command("cluster", str(tmp_path / "w"), until="tokenize", is_job=True).execute()
    assert not (tmp_path / "w").exists()


def test_a_misspelt_stage_is_told_the_nearest():
    with pytest.raises(InputError, match="Did you mean `cluster`"):
        Command("run", "w", until="clusters").execute()


@pytest.mark.parametrize("until", [None, "cluster", "report"])
def test_a_job_runs_its_own_stage_under_any_other_limit(until):
    assert Command("cluster", "w", until=until, is_job=True)._stages() == ["cluster"]


def test_the_job_that_publishes_brings_every_stage_up_to_date():
    assert Command("report", "w", is_job=True)._stages() == STAGES
