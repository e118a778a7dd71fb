"""`grnflow evaluate`: any tool's edge list, scored as grnflow scores its own networks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import field_validator, model_validator

from grnflow.core.audit import Audit
from grnflow.core.network import edge_table
from grnflow.core.roles import Roles
from grnflow.core.study import Truth
from grnflow.errors import UserError, counted, some
from grnflow.evaluate import check_truth, evaluate_network
from grnflow.inputs.edges import ENDS, EdgeList, read_edges
from grnflow.inputs.gene_lists import read_gene_list
from grnflow.inputs.ids import IdMatcher
from grnflow.inputs.wanted import words_in
from grnflow.jobs.edge_lists import Universe, listed_network
from grnflow.outputs import records
from grnflow.outputs.folder import Destination
from grnflow.recipe import yaml
from grnflow.recipe.evaluate import Evaluate, Listing
from grnflow.recipe.files import File
from grnflow.recipe.genes import EdgeFile, GeneFile

_LISTS = ("sources", "targets", "regulators", "genes")


class EdgeListJob(Evaluate, Listing):
    """The command's arguments."""

    prediction: EdgeFile
    regulators: GeneFile | None = None
    sources: GeneFile | None = None
    targets: GeneFile | None = None
    genes: GeneFile | None = None

    @field_validator("prediction", "edges", *_LISTS, mode="before")
    @classmethod
    def _with_keys(cls, file: Any) -> Any:
        """A file may be written as in a recipe: `{path: net.tsv, weight: z}`."""
        is_mapping = isinstance(file, str | Path) and str(file).startswith("{")
        return yaml.parse(str(file), "the command").data if is_mapping else file

    @model_validator(mode="after")
    def _has_a_truth(self) -> Self:
        if not (self.edges or self.regulators):
            raise ValueError("Name a file of known edges after the prediction, or --regulators.")
        return self


def score_edge_list(job: EdgeListJob, audit: Audit, output: Path | None) -> list[str]:
    """Score the list, write `evaluation.json` and figures if asked, and give the lines to print."""
    destination = output and Destination.of("evaluate", job.prediction.local, job, output)
    if destination:
        destination.check()
    predicted, gold, lists = _read(job, audit)
    if predicted.table.empty:
        audit.warn("input", f"{job.prediction.label} lists no edges, so it scores at chance.")
    roles, truth, universe = _known(job, predicted.table, gold, lists, audit)
    check_truth(roles, truth, job)
    network = listed_network(predicted, job.prediction.label, job, roles, universe, audit)
    evaluation = evaluate_network(network, truth, job)
    if destination:
        from grnflow.outputs.canvas import Drawing, save
        from grnflow.outputs.figures.curves import draw_curves

        with destination.draft(audit) as draft:
            records.write_json(evaluation, draft / records.EVALUATION)
            for subject, scores in evaluation.items():
                figure = draw_curves({job.prediction.label: scores})
                save([Drawing(f"evaluation_{subject}", figure)], draft / "figures")
    return [line for subject, scores in evaluation.items() for line in _table(subject, scores)]


def _read(job: EdgeListJob, audit: Audit) -> tuple[EdgeList, Any, dict[str, list[str]]]:
    """The prediction, the known pairs and the lists. Each file's genes help to read the others."""
    is_empty = not job.prediction.local.stat().st_size  # all that some tools write for no edges
    in_prediction = set() if is_empty else words_in(job.prediction)
    in_gold = words_in(job.edges) if job.edges else set()
    seen = IdMatcher(in_prediction | in_gold)
    lists = {}
    for key in _LISTS:
        if file := getattr(job, key):
            # The genes that a tool saw are all of a table's, whatever its verdict on them.
            whole: dict[str, Any] = {"where": {}} if key == "genes" and file.where is None else {}
            lists[key] = read_gene_list(file.model_copy(update=whole), seen, audit)
    listed, sources = [name for names in lists.values() for name in names], lists.get("sources", ())
    gold = np.empty((0, 2), object)
    if job.edges:
        edges = read_edges(job.edges, audit, IdMatcher([*listed, *in_prediction]), sources)
        gold = edges.distinct()[ENDS].to_numpy(object)
    if is_empty:
        return EdgeList(edge_table()[ENDS]), gold, lists
    known = IdMatcher([*listed, *pd.unique(gold.ravel())])
    return read_edges(job.prediction, audit, known, sources), gold, lists


def _known(
    job: EdgeListJob, predicted: pd.DataFrame, gold: Any, lists: dict[str, list[str]], audit: Audit
) -> tuple[Roles, Truth, Universe]:
    """The roles and the truth: over `genes`, or else over every gene that any file names."""
    named = pd.unique(predicted[ENDS].to_numpy(object).ravel())
    universe = Universe([lists["genes"]] if job.genes else [gold.ravel(), named, *lists.values()])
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
