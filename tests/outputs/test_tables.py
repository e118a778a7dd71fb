import numpy as np
import pandas as pd
import pytest

from grnflow.outputs import tables


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_table_is_written_as_pandas_writes_it(separator, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_CELLS", 15)
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=50) * 10.0 ** rng.integers(-30, 30, 50)
    table = pd.DataFrame(
        {
            "100%": rng.choice(np.array(["g1", "%s", "5%", "a,b", 'q"', "é", None]), 50),
            "whole": numbers,
            "gaps": np.where(rng.random(50) < 0.2, np.nan, numbers),
            "single": numbers.astype(np.float32),
            "count": pd.array(rng.choice(np.array([1, -2, 10**9, None]), 50), "Int64"),
        }
    )
    tables.write_table(table, tmp_path / "table", separator)
    expected = table.to_csv(sep=separator, index=False, float_format="%.7g", lineterminator="\n")
    assert (tmp_path / "table").read_bytes().decode() == expected
