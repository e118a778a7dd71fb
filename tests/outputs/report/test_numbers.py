"""For every engine, each number in the summary and the panels is that of the result's files."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import grnflow
from grnflow import registry
from grnflow.contracts.engine import Engine
from grnflow.core.cells import guard
from grnflow.outputs.tables import read_tables
from grnflow.simulate.syntren import Syntren

pytestmark = pytest.mark.xdist_group("numbers")

ENGINES = {name: {"name": name} for name in registry.names(Engine)} | {
    "ggm published": {"name": "ggm", "procedure": "published", "layer_size": [4, 3]},
    "cid published": {"name": "cid", "procedure": "published", "layers": 1},
    "direct with everything": {"name": "direct"},
}
NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*(?<!,)(?:\.\d+)?(?:e[-+]\d+)?")
PANELS = """(ids) => {
    const texts = (selector) => all(`#details ${selector}`).map((part) => part.textContent);
    const facts = () => all("#details [data-column]").map(
        (fact) => [...fact.dataset.column.split("."), fact.firstChild.lastChild.textContent]);
    return ids.map((id) => {
        Object.assign(all("#search")[0], {value: id}).dispatchEvent(new Event("input"));
        all(".choices > button").forEach((button) => button.click());
        const sides = all("#details section").map((side) => [
            side.id, side.firstChild.textContent, [...side.querySelectorAll("li")].map(
                (item) => [...item.firstChild.children].map((part) => part.textContent))]);
        const gene = {note: texts("> p")[0], sides, facts: facts(), sets: texts("td.number")};
        gene.shown = all("#shown")[0].textContent;
        all("#details li button")[0]?.click();
        return {...gene, pair: texts("h3 button"), pairFacts: facts(), plot: texts("div > p")[0]};
    });
}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    data = Syntren(genes=50, samples=50, regulator_share=0.3).simulate(np.random.default_rng(1))
    pd.DataFrame(data.values, data.genes, data.samples).to_csv(folder / "matrix.tsv", sep="\t")
    data.true_edges[["source", "target"]].to_csv(folder / "gold.tsv", sep="\t", index=False)
    groups = pd.DataFrame({"sample": data.samples, "group": ["a", "b"] * 25})
    groups.to_csv(folder / "samples.tsv", sep="\t", index=False)
    sets = data.true_edges.groupby("source")["target"].agg("\t".join)
    (folder / "sets.gmt").write_text("".join(f"of_{k}\t\t{genes}\n" for k, genes in sets.items()))
    sources = sorted(data.gene_sets["regulators"])
    return folder, sources, sorted(set(data.genes) - set(sources))


@pytest.fixture(scope="module", params=ENGINES)
def run(request, project):
    folder, sources, targets = project
    engine = dict(ENGINES[request.param])
    recipe = {
        "inputs": {"expression": "matrix.tsv"},
        "roles": {
            "sources": sources,
            "targets": targets[:15] if engine["name"] == "ggm" else "all",
        },
        "engine": engine,
        "evaluate": {"edges": "gold.tsv", "regulators": sources[::2]},
        "figures": False,
    }
    if request.param == "cid published":
        engine["start"], recipe["significance"] = sources[:2], {"permutations": 40}
        recipe["roles"]["targets"] = targets[:12] + sources[:4]
    if request.param == "direct with everything":
        recipe |= {"prior": "gold.tsv", "gene_sets": "sets.gmt", "compare": "group"}
        recipe["inputs"]["samples"] = "samples.tsv"
    (path := folder / f"{request.param}.yaml").write_text(json.dumps(recipe))
    result = grnflow.run(path, output=folder / request.param, quiet=True).folder
    return result, read_tables(result), set(sources[::2])


@pytest.fixture
def page(run, started):
    (browser := started("chromium")).open(run[0] / "report.html")
    return browser


def numbers(text):
    return [float(number.replace(",", "")) for number in NUMBER.findall(text)]


def agrees(shown, value):
    """Whether a cell reads as the value, to the digits that it has."""
    if isinstance(value, bool | np.bool_):
        return shown == ("yes" if value else "no")
    if isinstance(value, str):
        names = value.split(", ")
        short = f"{', '.join(names[:3])} and {len(names) - 3} more"
        return shown in (value, value.replace("_", " "), short)
    if pd.isna(value):
        return shown == ""
    shown = {"positive": "1", "negative": "-1", "neither": "0"}.get(shown, shown)
    return numbers(shown) == [pytest.approx(value, rel=0.05 if "e" in shown else 0.0051, abs=0)]


def holding(table, *genes):
    return table[
        np.logical_and.reduce([table[["source", "target"]].eq(g).any(axis=1) for g in genes])
    ]


def summary_numbers(folder, tables, known):
    edges, regulators, genes = tables["edges"], tables["regulators"], tables["genes"]
    linked, selected = {*edges["source"], *edges["target"]}, regulators[regulators["selected"]]
    is_layered = "outcome" in regulators
    yield from (len(edges), len(linked), *filter(None, [(~edges["directed"]).sum()]))
    for layer, kept in selected.groupby("layer"):
        yield from [layer, len(kept)] * is_layered + [len(kept) - 8] * (len(kept) > 8)
    targets = set(genes["gene"][genes["role"].isin(["target", "both"])])
    if bare := len(targets - linked):
        yield from [bare, len(targets)] + [bare - 8] * (is_layered and bare > 8)
    if "in_prior" in edges:
        yield from (edges["in_prior"].sum(), (~edges["in_prior"]).sum())
        enriched = tables["enrichment"]["source"].nunique()
        yield from [enriched] + [enriched - 3] * (enriched > 3)
        passed = tables["comparison"].query("q_value <= 0.05")["kind"]
        yield from ((passed == "activity").sum(), (passed == "edge").sum())
    evaluation = json.loads((folder / "evaluation.json").read_text())
    for subject in "edges", "regulators":
        scores = evaluation[subject]
        yield from [1] * (is_layered and subject == "regulators")
        yield from (scores["auroc"], scores["average_precision"])
        yield scores["chance"]["average_precision"]
        first = set(selected["gene"][selected["layer"] == 1])
        if subject == "edges":
            yield from (scores["precision"], scores["recall"])
        else:
            yield from (len(first & known) / len(first), len(first & known) / len(known))
    if selected["layer"].max() > 1:
        right = selected["gene"].isin(known)
        yield from (right.sum(), len(right), right.mean())
    for key in ("prior", "outside_prior") if "in_prior" in edges else ():
        if scores := evaluation["edges"].get(key):
            yield from (scores["average_precision"], scores["chance"]["average_precision"])


def check_summary(page, folder, tables, known):
    edges, regulators = tables["edges"], tables["regulators"]
    wanted = list(summary_numbers(folder, tables, known))
    assert numbers(page.text("#findings")) == pytest.approx(wanted, abs=0.0051)
    linked = len({*edges["source"], *edges["target"]})
    assert numbers(page.text(".counts dd")) == [
        len(edges),
        linked,
        tables["genes"]["role"].isin(["source", "both"]).sum(),
        regulators["gene"][regulators["selected"]].nunique(),
        len(tables["samples"]),
    ]
    assert ("regulators selected" in page.text(".counts")) == ("outcome" in regulators)
    assert f"{len(edges)} edges among {linked} genes" in page.text("#paragraph")


def check_shortlists(page, folder, tables):
    edges, regulators = tables["edges"], tables["regulators"]
    gold = set(pd.read_table(folder.parent / "gold.tsv").itertuples(index=False, name=None))
    pairs = zip(edges["source"], edges["target"], edges["directed"], strict=True)
    known = [(a, b) in gold or (not directed and (b, a) in gold) for a, b, directed in pairs]
    own = regulators["gene"].map(edges["source"].value_counts())
    expected = {
        "Leading regulators": regulators.assign(
            edges=own if "outcome" in regulators else regulators["score"]
        ).query("selected"),
        "Strongest edges": edges.assign(known=known).sort_values(
            "score", ascending=False, kind="stable"
        ),
        "Unconfirmed leads": tables["leads"],
    }
    if "enrichment" in tables:
        expected["What the regulons do"] = tables["enrichment"].drop_duplicates("source")
        expected["Activities that differ most"] = tables["comparison"].query("kind == 'activity'")
    names = {"number of rivals": "rival_count", "adjusted p-value": "p_adjusted"}
    lists = page.js(
        "all('#shortlists section').map((list) => [list.firstChild.firstChild.data, [...list."
        "querySelectorAll('tbody tr')].map((r) => [...r.cells].map((c) => [c.dataset.heading, "
        "c.textContent]))])"
    )
    assert {"Leading regulators", "Strongest edges"} <= dict(lists).keys()
    for title, rows in lists:
        for cells, (_, row) in zip(rows, expected[title].head(10).iterrows(), strict=True):
            for heading, shown in cells:
                assert agrees(shown, row[names.get(heading, re.sub("[ -]", "_", heading))])


def check_gene(gene, panel, folder, tables):
    own = holding(tables["edges"], gene)
    assert numbers(panel["note"]) == [len(own)] * bool(len(own))
    assert numbers(panel["shown"]) == [len(own)]
    sides = np.where(own["source"] == gene, "its-targets", "its-regulators")
    sides = np.where(own["directed"], sides, "its-undirected")
    shown = {name: (title, items) for name, title, items in panel["sides"]}
    assert shown.keys() - {"its-misses"} == set(sides)
    for side, edges in own.groupby(sides):
        title, items = shown[side]
        scores = edges.set_index(["source", "target"])["score"]
        assert numbers(title) == [len(edges)] == [len(items)]
        assert all(agrees(said[6:], scores[tuple(label.split()[::2])]) for label, said in items)
    tested = [tables[stem] for stem in ("leads", "rejected", "beaten", "links") if stem in tables]
    missed = {end for t in tested for end in holding(t, gene)[["source", "target"]].to_numpy().flat}
    missed -= {gene, *own["source"], *own["target"]}
    assert numbers(shown.get("its-misses", "0")[0]) == [len(missed)]

    ranks = tables["regulators"].query("gene == @gene").sort_values("rank", kind="stable")
    ranks = ranks.sort_values("selected", ascending=False, kind="stable")
    rows = {"regulators": ranks.assign(edges=(own["source"] == gene).sum() * ranks["selected"])}
    if "comparison" in tables:
        rows["comparison"] = tables["comparison"].query("kind == 'activity' and source == @gene")
        activities = pd.read_table(folder / "activities.tsv", index_col=0).filter([gene], axis=0)
        means = {
            "in_a": activities.iloc[:, ::2].mean(axis=1),
            "in_b": activities.iloc[:, 1::2].mean(axis=1),
        }
        sets = tables["enrichment"].query("source == @gene").head(5)[["overlap", "q_value"]]
        assert all(agrees(*pair) for pair in zip(panel["sets"], sets.to_numpy().flat, strict=True))
    is_ranked = len(ranks) > 0 if "outcome" in ranks else ranks["selected"].any()
    assert any(table == "regulators" for table, *_ in panel["facts"]) == is_ranked
    for table, column, said in panel["facts"]:
        if table == "activities":
            assert numbers(said) == pytest.approx(means[column].tolist(), rel=0.01, abs=0.001)
        elif column != "known":
            assert agrees(said, rows[table][column].iloc[0]), (table, column)


def check_pair(panel, tables):
    assert numbers(panel["plot"]) == [len(tables["samples"])]
    assert panel["pairFacts"]
    for table, column, said in panel["pairFacts"]:
        rows = holding(tables[table], *panel["pair"])
        rows = rows.iloc[np.argsort(rows["source"].to_numpy() != panel["pair"][0], kind="stable")]
        assert column == "known" or agrees(said, rows[column].iloc[0]), (table, column)


def test_the_page_agrees_with_the_files(page, run):
    folder, tables, known = run
    check_summary(page, folder, tables, known)
    check_shortlists(page, folder, tables)
    genes = [
        *tables["regulators"]["gene"][:3],
        *tables["edges"]["target"][::7],
        *tables["genes"]["gene"][::17],
    ]
    genes = list(dict.fromkeys(genes))[:10]
    for gene, panel in zip(genes, page.js(f"({PANELS})({json.dumps(genes)})"), strict=True):
        check_gene(gene, panel, folder, tables)
        if panel["sides"]:
            check_pair(panel, tables)
    assert page.complaints() == []


def test_every_column_and_outcome_is_explained(run):
    folder, tables, _ = run
    meanings = pd.read_table(folder / "meanings.tsv", dtype=str, keep_default_na=False)
    assert (meanings["meaning"] != "").all()
    values = meanings.groupby(["table", "column"])["value"].agg(set)
    assert set(values.index) == {(stem, name) for stem in tables for name in tables[stem]}
    for (stem, name), explained in values.items():
        if name in ("outcome", "reason", "oriented_by", "sign", "role", "kind", "doubt"):
            assert set(tables[stem][name].astype(str).map(guard)) <= explained
