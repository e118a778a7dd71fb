import pandas as pd
import pytest

from grnflow.errors import UserError
from grnflow.prepare.controls import contrasts
from grnflow.recipe.figures import Figures

SHEET = pd.DataFrame(
    {"treatment": ["mock", "cold"] * 2 + ["cold"], "time": list("11222"), "batch": list("aaaab")},
    index=[f"s{sample}" for sample in range(5)],
)


def paired(**settings):
    pairs = contrasts(Figures.model_validate(settings), SHEET.index.to_numpy(object), SHEET)
    return [(list(a), list(b)) for a, b in pairs]


def test_each_sample_meets_its_own_controls():
    assert paired(controls="s2") == [([0, 1, 3, 4], [2])]
    assert paired(controls={"treatment": "mock"}, matched_by="time") == [([1], [0]), ([3, 4], [2])]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"controls": ["s0", "S1"]}, "no prepared sample is S1"),
        ({"controls": {"treatment": "Mock"}}, "Choose from: cold, mock"),
        ({"controls": {"dose": "0"}}, "no column 'dose'"),
        ({"controls": {"time": ["1", "2"]}}, "every sample is a control"),
        ({"controls": {"time": "1", "batch": "b"}}, "no sample has all"),
        ({"controls": "s0", "matched_by": "batch"}, "no control goes with s4"),
    ],
)
def test_controls_that_cannot_be_used_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        paired(**settings)


def test_figures_and_report_can_be_switched_off_and_controls_are_checked(command, tmp_path):
    (tmp_path / "r.yaml").write_text("inputs: {simulate: six-node}\nengine: clr\nreport: no\n")
    assert command("run", "r.yaml", "--set", "figures=false").returncode == 0
    assert not {"figures", "report.html"} & {file.name for file in tmp_path.rglob("*")}
    checked = command("check", "r.yaml", "--set", "figures={controls: absent}")
    assert checked.returncode == 2
    assert "no prepared sample is absent" in checked.stdout
