from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from grnflow.core.audit import Audit
from grnflow.inputs import from_memory, read_dataset
from grnflow.pipeline import make_study
from grnflow.prepare.tidy import tidy
from grnflow.recipe.load import validate
from grnflow.recipe.model import Recipe


@dataclass
class Inputs:
    """Runs the inputs stage on files in one folder, and keeps the last audit."""

    folder: object
    audit: Audit = None

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def recipe(self, **keys):
        self.audit = Audit()
        return validate(Recipe, {"engine": "pairwise", **keys}, self.folder)

    def matrix(self, expression, inputs=None, **keys):
        """What `grnflow check --matrix` writes."""
        recipe = self.recipe(inputs={"expression": expression, **(inputs or {})}, **keys)
        data = tidy(read_dataset(recipe, self.audit), recipe, self.audit)
        values = data.values if isinstance(data.values, np.ndarray) else data.values.toarray()
        return pd.DataFrame(values.astype(float), data.genes, data.samples)

    def study(self, data, inputs=None, **keys):
        """The study of a DataFrame or an AnnData, or of the named files."""
        if isinstance(data, str | list | dict):
            recipe = self.recipe(inputs={"expression": data, **(inputs or {})}, **keys)
            return make_study(read_dataset(recipe, self.audit), recipe, self.audit)
        recipe = self.recipe(**keys)
        return make_study(from_memory(data, recipe, self.audit), recipe, self.audit)

    def prepared(self, data, inputs=None, **keys):
        expression = self.study(data, inputs, **keys).expression
        return pd.DataFrame(expression.values, expression.genes, expression.samples)

    @property
    def said(self):
        """The notes and warnings that the user sees."""
        return "\n".join(e["message"] for e in self.audit.events if e["level"] != "detail")


@pytest.fixture
def inputs(tmp_path):
    return Inputs(tmp_path)


@pytest.fixture
def clean():
    """Log-scale values of 12 genes in 24 samples."""
    values = np.random.default_rng(0).normal(8, 1.5, (12, 24)).round(4)
    genes = pd.Index([f"AT1G{number:02}010" for number in range(1, 13)], name="gene")
    return pd.DataFrame(values, genes, [f"S{number:02}" for number in range(1, 25)])


@pytest.fixture
def counts(clean):
    return (2**clean).round().astype(int)
