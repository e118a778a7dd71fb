"""`grnflow evaluate`: any tool's edge list, scored as grnflow scores its own networks."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from grnflow.core.audit import Audit
from grnflow.core.network import Network, edge_table
from grnflow.core.roles import Roles
from grnflow.core.study import Truth
from grnflow.errors import UserError, counted, some
from grnflow.evaluate import check_truth, evaluate_network
from grnflow.inputs.edges import read_edges
from grnflow.inputs.gene_lists import read_gene_list
from grnflow.inputs.ids import IdMatcher
from grnflow.outputs import records
from grnflow.outputs.folder import check_destination, result_folder
from grnflow.recipe.evaluate import Evaluate
from grnflow.recipe.files import File, input_paths
from grnflow.recipe.genes import GeneFile
from grnflow.stats.arrays import Indices

_ENDS = ["source", "target"]


class EdgeListJob(Evaluate):
    """The command's arguments."""

    prediction: File
    regulators: GeneFile | None = None
    sources: GeneFile | None = None
    targets: GeneFile | None = None
    genes: GeneFile | None = None
    rank_by: Literal["highest", "absolute", "lowest", "line"] = "highest"
    undirected: bool = False

    @model_validator(mode="after")
    def _has_a_truth(self) -> Self:
        if not (self.edges or self.regulators):
            raise ValueError("Name a file of known edges after the prediction, or --regulators.")
        return self


class _Universe:
    """The genes to score over, numbered."""

    def __init__(self, lists: Iterable[Iterable[str]]) -> None:
        """Each list adds the names that match none from the lists before it."""
        self.matcher = IdMatcher([])
        for names in lists:
            new = [name for name in dict.fromkeys(names) if not self.matcher.find(name)]
            self.matcher = IdMatcher([*self.matcher.genes, *new])
        self.genes = np.array(list(self.matcher.genes), dtype=object)

    def rows(self, names: Any) -> Indices:
        """The number of each name, or -1, in an array of the same shape."""
        names = np.asarray(names, dtype=object)
        codes, distinct = pd.factorize(names.ravel())
        rows = pd.Index(self.genes).get_indexer(self.matcher.match(distinct))
        return np.asarray(rows[codes].reshape(names.shape))


def score_edge_list(job: EdgeListJob, audit: Audit, output: Path | None) -> list[str]:
    """Score the list, write `evaluation.json` and figures if asked, and give the lines to print."""
    if output:
        check_destination(output, input_paths(job))
    is_empty = not job.prediction.local.stat().st_size  # all that some tools write for no edges
    predicted = edge_table() if is_empty else read_edges(job.prediction)
    if predicted.empty:
        audit.warn("input", f"{job.prediction.label} lists no edges, so it scores at chance.")
    roles, truth, universe = _known(job, predicted, audit)
    check_truth(roles, truth, job)
    evaluation = evaluate_network(_network(job, predicted, roles, universe, audit), truth, job)
    if output:
        from grnflow.outputs.canvas import Drawing
        from grnflow.outputs.figures.curves import draw_curves

        with result_folder(output) as draft:
            records.write_json(evaluation, draft / records.EVALUATION)
            for subject, scores in evaluation.items():
                figure = draw_curves({job.prediction.label: scores})
                Drawing(f"evaluation_{subject}", figure).save(draft / "figures")
    return [line for subject, scores in evaluation.items() for line in _table(subject, scores)]


def _known(
    job: EdgeListJob, predicted: pd.DataFrame, audit: Audit
) -> tuple[Roles, Truth, _Universe]:
    """The roles and the truth: over `genes`, or else over every gene that any file names."""
    gold = read_edges(job.edges)[_ENDS].to_numpy(object) if job.edges else np.empty((0, 2), object)
    named = pd.unique(predicted[_ENDS].to_numpy(object).ravel())
    seen = IdMatcher([*gold.ravel(), *named])
    files = {key: getattr(job, key) for key in ("sources", "targets", "regulators", "genes")}
    lists = {key: read_gene_list(file, seen) for key, file in files.items() if file}
    universe = _Universe([lists["genes"]] if job.genes else [gold.ravel(), named, *lists.values()])
    rows = {key: np.unique(universe.rows(names)) for key, names in lists.items()}
    rows = {key: found[found >= 0] for key, found in rows.items()}

    for file, names in (job.edges, gold.ravel()), (job.regulators, lists.get("regulators")):
        if file:
            _check_overlap(file, names, lists.get("genes", [*named, *lists.get("sources", ())]))
    pairs = universe.rows(pd.DataFrame(gold[gold[:, 0] != gold[:, 1]]).drop_duplicates())
    usable = (pairs >= 0).all(axis=1)
    truth = Truth(
        edges=np.unique(pairs[usable], axis=0) if job.edges else None,
        regulators=rows.get("regulators"),
        edges_missing=int(np.sum(~usable)),
        regulators_missing=int(np.sum(universe.rows(lists.get("regulators", [])) < 0)),
    )
    everything = np.arange(len(universe.genes))
    roles = Roles(rows.get("sources", everything), rows.get("targets", everything))
    if not job.genes:
        message = f"Scoring over the {counted(len(everything), 'gene')} that these files name."
        audit.note("input", f"{message} To compare tools on the same pairs, give --genes.")
    return roles, truth, universe


def _check_overlap(file: File, known: Any, others: list[str]) -> None:
    if not len(known):
        raise UserError(f"{file.label} is empty, so there is nothing to score against.")
    if others and not any(map(IdMatcher(others).find, known)):
        raise UserError(
            f"{file.label}: none of its ids matches a gene that was scored. It has "
            f"{some(dict.fromkeys(known), 3)}; those are {some(others, 3)}. Use one kind of id in "
            "both, or list all candidates with --genes."
        )


def _network(
    job: EdgeListJob, predicted: pd.DataFrame, roles: Roles, universe: _Universe, audit: Audit
) -> Network:
    """The listed edges that the roles allow, each once, with its best score."""
    ends = universe.rows(predicted[_ENDS])
    directed = np.full(len(ends), not job.undirected) & np.asarray(predicted.get("directed", True))
    ends[~directed] = np.sort(ends[~directed], axis=1)
    sources, targets = ends.T
    allowed = roles.allow(sources, targets) | ~directed & roles.allow(targets, sources)
    if outside := int(np.sum(~allowed)):
        message = f"{job.prediction.label}: left out {counted(outside, 'edge')}"
        audit.note("input", f"{message}, as self-loops or as outside the sources x targets.")
    edges = edge_table(
        source=universe.genes[sources[allowed]],
        target=universe.genes[targets[allowed]],
        directed=directed[allowed],
        score=_scores(job, predicted, audit)[allowed],
    )
    edges = edges.sort_values("score", ascending=False, kind="stable")
    edges = edges.drop_duplicates([*_ENDS, "directed"], ignore_index=True)
    return Network(edges, genes=universe.genes, roles=roles)


def _scores(job: EdgeListJob, predicted: pd.DataFrame, audit: Audit) -> Any:
    """Higher is better."""
    name = job.prediction.label
    if job.rank_by == "line":
        return -np.arange(len(predicted))
    if "score" not in predicted:
        audit.note("input", f"{name} has no scores, so its edges tie. Or give --rank-by line.")
        return np.ones(len(predicted))
    scores = predicted["score"].to_numpy(float)
    if job.rank_by == "highest" and (scores < 0).any():
        advice = "If they mean repression, give --rank-by absolute."
        audit.warn("input", f"{name} has negative scores, which rank last. {advice}")
    return {"highest": scores, "absolute": np.abs(scores), "lowest": -scores}[job.rank_by]


def _table(subject: str, scores: dict[str, Any]) -> Iterator[str]:
    left_out = scores["known_missing"] + scores["known_unscored"]
    yield (
        f"{subject.capitalize()}, rule {scores['rule']}: {scores['known']:,} known among "
        f"{scores['candidates']:,} candidates; {scores['selected']:,} listed."
        + f" {left_out:,} more are known, but are not among the candidates."
        * bool(left_out)
    )
    columns = {"score": scores, "chance": scores["chance"]}
    if undirected := scores.get("undirected"):
        columns |= {"undirected": undirected, "its chance": undirected["chance"]}
    table = {
        title: [part.get(name) for name in scores["chance"]] for title, part in columns.items()
    }
    frame = pd.DataFrame(table, index=list(scores["chance"]), dtype=float)
    yield frame.to_string(float_format="{:.4g}".format, na_rep="-")
