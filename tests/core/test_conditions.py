import pandas as pd
import pytest

from grnflow.core.conditions import meets
from grnflow.errors import UserError


@pytest.mark.parametrize(
    ("cells", "conditions", "kept"),
    [
        ("a b c", ["!= a", "!= b"], "c"),
        ("<0.001 <0.05 0.05 0.2", ["< 0.05"], "<0.001 <0.05"),
        ("1e-6 1e-4 0,01", ["1e-5..1e-3"], "1e-4"),
        ("100 300 3000", ["2500...200"], "300"),
        ("3% 5% 7%", ["≤ 5%"], "3% 5%"),
        ("0,5 1,5", ["> 0,9"], "1,5"),
    ],
)
def test_conditions_as_people_write_them(cells, conditions, kept):
    cells = pd.Series(cells.split())
    assert cells[meets(cells, conditions, "key")].tolist() == kept.split()


@pytest.mark.parametrize(("cells", "condition"), [("5 2000", "> 1,000"), ("1,200 900", "> 1000")])
def test_a_comma_that_may_mark_thousands_is_refused(cells, condition):
    with pytest.raises(UserError, match="comma"):
        meets(pd.Series(cells.split()), [condition], "key")
