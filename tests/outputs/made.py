"""Results made by hand, so that the outputs are tested apart from the engines."""

import gzip
import json
import re
from base64 import b64decode
from dataclasses import replace

import numpy as np

from grnflow.core.audit import Audit
from grnflow.core.expression import Expression
from grnflow.core.network import Network, edge_table
from grnflow.core.roles import Roles
from grnflow.core.study import Study, Truth
from grnflow.evaluate import evaluate_network
from grnflow.interpret import Interpreter
from grnflow.prepare.controls import contrasts
from grnflow.recipe.figures import Figures
from grnflow.recipe.model import Recipe
from grnflow.result import Result

MARKUP = "</script><b>"
GENES = ["top", MARKUP, "$x^$", "=1+1", 'a,"b" & <c>', "NA", "007", "__proto__"]
SYMBOLS = {"top": "SND1", "twin1": "CAD", "twin2": "CAD", "lone": "@SUM(1)"}


def result_of(edges, genes, samples=12, layers=None, truth=None, sheet=None, own=(), **recipe):
    """Random values under these edges. With `layers`, the result is drawn as a stack.

    `own` holds further fields of the network.
    """
    rows = np.arange(len(genes))
    values = np.random.default_rng(0).normal(size=(len(genes), samples))
    names = np.array([f"s{sample}" for sample in range(samples)], dtype=object)
    expression = Expression(values, np.array(genes, dtype=object), names)
    study = Study(expression, Roles(rows, rows), truth or Truth(), SYMBOLS, sheet)
    engine = {"engine": "ggm", "roles": {"targets": genes[:2]}} if layers else {"engine": "clr"}
    recipe = Recipe.model_validate({"name": "made <i>", **engine, **recipe})
    if isinstance(recipe.figures, Figures):
        study = replace(study, contrasts=contrasts(recipe.figures, names, sheet.loc[names]))
    network = Network(edges, layers=layers, empty_reason="" if len(edges) else "All were <lost>.")
    network = replace(network, genes=expression.genes, roles=study.roles, **dict(own))
    audit = Audit()
    audit.warn("genes_dropped", "Dropped <u>one</u> gene.", genes=["flat"], reason="constant")
    evaluation = evaluate_network(network, study.truth, recipe.evaluate)
    return Result(
        recipe, study, network, evaluation, audit.events, Interpreter(recipe, study, network)
    )


def awkward_result(**options):
    """Three layers of awkwardly named genes, with every kind of edge."""
    sources, targets = [1, 1, 2, 2, 1, 2, 0, 0], [3, 4, 5, 6, 5, 7, 1, 2]
    edges = edge_table(
        source=[GENES[gene] for gene in sources],
        target=[GENES[gene] for gene in targets],
        directed=[True] * 6 + [False] * 2,
        sign=[1, -1, 1, 0, 1, -1, 1, -1],
        score=[0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.85, 0.3],
        p_value=[1e-300, 1e-9, 1e-5, 1e-4, 1e-3, 0.01, 0.002, np.nan],
        q_value=[1e-299, 1e-8, 1e-4, 1e-3, 0.01, 0.04, 0.02, np.nan],
        layer=[1] * 6 + [2] * 2,
        ratio=[np.inf, *range(7)],
    )
    layers = dict(zip(GENES, [2, 1, 1, 0, 0, 0, 0, 0], strict=True))
    truth = Truth(edges=np.array([[1, 3], [2, 0], [4, 5]]), regulators=np.array([1]))
    return result_of(edges, GENES, layers=layers, truth=truth, **options)


def random_result(genes, edges, samples=12, layers=0, seed=0):
    """Distinct random edges, best first; with `layers`, each runs down one layer."""
    rng = np.random.default_rng(seed)
    names = np.array([f"g{'x' * rng.integers(9)}{gene}" for gene in range(genes)], dtype=object)
    level = np.arange(genes) % (layers + 1)
    source, target = np.divmod(rng.choice(genes**2, edges, replace=False), genes)
    kept = level[source] == level[target] + 1 if layers else source != target
    source, target = source[kept], target[kept]
    table = edge_table(
        source=names[source],
        target=names[target],
        directed=True,
        sign=rng.choice([-1, 1], len(source)),
        score=np.linspace(1, 0.1, len(source)),
        layer=np.maximum(level[source], 1),
    )
    stack = dict(zip(names, level.tolist(), strict=True)) if layers else None
    return result_of(table, list(names), samples, stack)


def crowded_result(genes=20_000, edges=100_000, samples=128):
    """As hard to pack as a result gets: `direct`'s columns, all random, with ten rivals an edge."""
    result, rng = random_result(genes, edges, samples), np.random.default_rng(1)
    names, rows = result.network.genes, len(result.edges)
    own = {name: rng.random(rows) for name in ("partial_correlation", "probability", "lead")}
    own |= {name: 10 ** -rng.exponential(20, rows) for name in ("p_value", "q_value")}
    own |= {"stability": rng.integers(51, size=rows) / 50, "rival_count": 10}
    own["rivals"] = list(map(", ".join, rng.choice(names[:1500], (rows, 10)).tolist()))
    table = result.edges.assign(score=np.sort(rng.random(rows))[::-1], **own)
    rejected = table.rename(columns={"source": "target", "target": "source"})[::-1]
    return result_of(table, list(names), samples, own={"tables": {"rejected": rejected}})


def data_of(page):
    """What a report's scripts are given."""
    return json.loads(gzip.decompress(b64decode(re.search('id="data".*?>(.*?)<', page)[1])))
