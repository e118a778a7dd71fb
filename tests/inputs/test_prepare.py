"""Dropping, scaling, the sample sheet, and an order that depends on the values alone."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from grnflow.errors import UserError
from grnflow.prepare import matrix
from grnflow.prepare.low_counts import upper_tails


def named(values):
    return pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)


def independent_counts(rng, genes, samples, mean, fold=10):
    depths = fold ** rng.uniform(0, 1, samples)
    noise = rng.gamma(10, 0.1, (genes, samples))
    return named(rng.poisson(mean * noise * depths / depths.mean()))


def z_scores(frame):
    """Spearman correlations, scaled to be standard normal for independent genes."""
    rho = np.corrcoef(stats.rankdata(frame, axis=1))
    return rho[np.triu_indices(len(rho), 1)] * np.sqrt(frame.shape[1] - 1)


def as_cells(frame, store=sparse.csr_matrix):
    cells = anndata.AnnData(store(frame.to_numpy(np.float32).T))
    cells.obs_names, cells.var_names = list(frame.columns), list(frame.index)
    return cells


def assert_values(got, wanted):
    np.testing.assert_allclose(got.loc[wanted.index, wanted.columns], wanted, rtol=1e-6)
    assert got.shape == wanted.shape


@pytest.mark.parametrize("mean", [500, 20, 2, 0.11])
def test_depth_does_not_link_independent_genes(inputs, mean):
    table = independent_counts(np.random.default_rng(0), 300, 300, mean)
    assert z_scores(table).mean() > 0.5
    z = z_scores(inputs.prepared(table))
    assert abs(z.mean()) < 0.08
    assert z.std() < 1.03


@pytest.mark.parametrize(("mean", "fold"), [(200, 10), (2, 10), (200, 1), (0.11, 1)])
def test_a_panel_is_not_linked_by_its_own_totals(inputs, mean, fold):
    rng = np.random.default_rng(0)
    tables = [independent_counts(rng, 6, 100, mean, fold) for _ in range(30)]
    assert abs(np.concatenate([z_scores(inputs.prepared(t)) for t in tables]).mean()) < 0.2


def test_nearly_equal_factors_do_not_break_all_ties_alike(inputs):
    table = independent_counts(np.random.default_rng(0), 100, 1000, 2, fold=1)
    assert abs(z_scores(inputs.prepared(table)).mean()) < 0.1


def test_counts_get_the_median_of_ratios_of_the_whole_matrix(inputs):
    table = independent_counts(np.random.default_rng(0), 61, 30, 2000)
    factors = table.div(stats.gmean(table, axis=1), axis=0).median()
    got = inputs.prepared(table, prepare={"genes": ["g0", "g1"]})
    assert_values(got, np.log2(table / (factors / stats.gmean(factors)) + 1))


def per_million(rng, genes, samples):
    values = rng.lognormal(0, 2, (genes, 1)) * rng.normal(1, 0.15, (genes, samples))
    return values / values.sum(axis=0) * 1e6


KINDS = {
    "log": (lambda rng: rng.normal(8, 2, (20, 40)), False),
    "log with zeros": (
        lambda rng: np.log2(rng.gamma(1, 9, (60, 40)) + 1) * (rng.random((60, 40)) < 0.7),
        False,
    ),
    "clipped at zero": (lambda rng: rng.normal(0, 3, (60, 40)).clip(0).round(1), False),
    "rounded": (lambda rng: rng.exponential(0.3, (60, 40)).round(1), False),
    "0 to 1": (lambda rng: rng.beta(0.5, 2, (20, 40)), False),
    "levels": (lambda rng: rng.integers(0, 3, (60, 40)), False),
    "small integers": (lambda rng: rng.integers(0, 10, (8, 40)), False),
    "ranks": (lambda rng: stats.rankdata(rng.random((20, 40)), axis=1), False),
    "large and symmetric": (lambda rng: rng.uniform(0, 5000, (20, 40)), False),
    "TPM": (lambda rng: rng.lognormal(4, 1, (60, 40)), True),
    "a skewed panel": (lambda rng: rng.lognormal(4, 1, (8, 40)), True),
    "TPM with little noise": (lambda rng: per_million(rng, 300, 6), True),
    "some genes of that": (lambda rng: per_million(rng, 3000, 30)[:49], True),
    "low FPKM": (lambda rng: rng.lognormal(0.5, 1.3, (60, 40)).clip(max=90), True),
}


@pytest.mark.parametrize("kind", KINDS)
def test_only_skewed_linear_values_are_logged(inputs, kind):
    draw, is_logged = KINDS[kind]
    table = named(draw(np.random.default_rng(0)))
    assert_values(inputs.prepared(table), np.log2(table + 1) if is_logged else table)
    assert ("linear values" if is_logged else "used as they are, since") in inputs.said


@pytest.mark.parametrize(
    ("kind", "stray"),
    [
        ("counts", -1),
        ("TPM", -1),
        ("log", 999),
        ("log", -9999),
        ("0 to 1", 999),
        ("low counts", -1),
    ],
)
def test_a_stray_cell_is_named_and_counts_as_missing(inputs, kind, stray):
    rng = np.random.default_rng(0)
    means = {"counts": 200, "low counts": 1}
    table = independent_counts(rng, 60, 40, means[kind]) if kind in means else KINDS[kind][0](rng)
    table = named(np.array(table, dtype=float))
    table.iloc[3, 5] = np.nan
    wanted = inputs.prepared(table)
    table.iloc[3, 5] = stray
    assert inputs.prepared(table).equals(wanted)
    assert f"{stray} (gene g3, sample s5)" in inputs.said
    assert table.iloc[3, 5] == stray
    if kind in means:
        assert_values(inputs.prepared(as_cells(table)), wanted)


def test_many_cells_of_one_code_are_missing(inputs, counts):
    is_coded = np.eye(12, 24, dtype=bool)
    assert inputs.prepared(counts.mask(is_coded, -1)).equals(inputs.prepared(counts.mask(is_coded)))


def test_a_few_negative_logarithms_or_one_fraction_are_no_strays(inputs, clean):
    clean.iloc[0, 0] = -0.5
    assert_values(inputs.prepared(clean), clean)
    low = independent_counts(np.random.default_rng(0), 60, 40, 1).astype(float)
    low.iloc[0, 0] = 0.5
    inputs.study(low)
    assert "holds counts" in inputs.said
    assert "stray" not in inputs.said


def test_a_declared_scale_that_the_values_deny_is_refused(inputs, clean):
    for scale in ("counts", "linear"):
        with pytest.raises(UserError, match="logged already"):
            inputs.study(clean, prepare={"scale": scale})
    ratios = 2 ** (clean / 2 - 4)
    assert_values(inputs.prepared(ratios, prepare={"scale": "linear"}), np.log2(ratios + 1))


def test_estimated_counts_are_counts(inputs, counts):
    inputs.study(counts + 0.3 * (np.arange(24) % 2))
    assert "holds counts" in inputs.said


def test_the_scale_can_be_set(inputs, counts):
    assert_values(inputs.prepared(counts, prepare={"scale": "as-is"}), counts)
    assert_values(inputs.prepared(counts, prepare={"size_factors": "none"}), np.log2(counts + 1))
    with pytest.raises(UserError, match="negative"):
        inputs.study(counts - 300, prepare={"scale": "counts"})


ORDERS = {
    "continuous": lambda rng: rng.normal(size=(30, 20)),
    "ranked genes": lambda rng: stats.rankdata(rng.random((6, 25)), axis=1),
    "quantile normalised": lambda rng: stats.rankdata(rng.random((30, 20)), axis=0) / 7,
    "standardised": lambda rng: stats.zscore(rng.random((30, 20)), axis=1),
    "counts": lambda rng: independent_counts(rng, 80, 20, 30).to_numpy(),
    "panel of counts": lambda rng: independent_counts(rng, 6, 20, 30).to_numpy(),
    "sparse counts": lambda rng: independent_counts(rng, 200, 60, 0.2).to_numpy(),
    "gaps": lambda rng: np.where(rng.random((30, 20)) < 0.05, np.nan, rng.random((30, 20))),
}


@pytest.mark.parametrize("kind", ORDERS)
def test_neither_order_nor_names_nor_a_constant_gene_change_a_bit(inputs, kind):
    rng = np.random.default_rng(0)
    values = ORDERS[kind](rng)
    wanted = inputs.prepared(named(values)).to_numpy()
    for _ in range(3):
        shuffled = rng.permutation(np.vstack([values, np.full(values.shape[1], 5)]))
        got = inputs.prepared(named(rng.permutation(shuffled, axis=1)))
        np.testing.assert_array_equal(got, wanted)


def test_rounding_noise_does_not_reorder(inputs):
    rng = np.random.default_rng(0)
    table = named(rng.normal(8, 1, (500, 100)))
    wanted = inputs.prepared(table)
    got = inputs.prepared(table * (1 + rng.normal(0, 1e-15, table.shape)))
    assert (list(got.index), list(got)) == (list(wanted.index), list(wanted))


@pytest.mark.parametrize("store", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_storage_changes_nothing(inputs, store):
    table = independent_counts(np.random.default_rng(0), 200, 60, 0.2)
    assert inputs.prepared(as_cells(table, store)).equals(inputs.prepared(table))


def test_a_large_sparse_matrix_keeps_its_roles_and_the_best_of_the_rest(inputs, monkeypatch):
    table = independent_counts(np.random.default_rng(0), 200, 100, 0.3)
    prepare = {"genes": ["g0", "g1", "g2"], "low_counts": "keep"}
    whole = inputs.prepared(as_cells(table), prepare=prepare, design="independent")
    monkeypatch.setattr(matrix, "CHOSEN_VALUES", 50 * 100)
    cut = inputs.prepared(as_cells(table), prepare=prepare, design="independent")
    assert {"g0", "g1", "g2"} < set(cut.index)
    assert len(cut) <= 50
    assert_values(whole.loc[cut.index], cut)


def test_what_cannot_fit_is_refused(inputs):
    cells = anndata.AnnData(
        sparse.random(4000, 3000, 0.1, "csr", random_state=np.random.default_rng(0))
    )
    with pytest.raises(UserError, match=r"prepare\.genes"):
        inputs.study(cells, compute={"memory": "18MB"})


def test_the_advice_to_choose_genes_lets_a_dense_matrix_fit(inputs, monkeypatch):
    table = named(np.random.default_rng(0).normal(size=(200, 30)) + np.arange(200)[:, None] / 20)
    monkeypatch.setattr(matrix, "CHOSEN_VALUES", 20 * 30)
    with pytest.raises(UserError, match=r"prepare\.genes"):
        inputs.study(table, compute={"memory": "20kB"})
    cut = inputs.prepared(table, compute={"memory": "20kB"}, prepare={"genes": ["g0", "g1"]})
    assert set(cut.index) == {"g0", "g1", *table.sum(axis=1).nlargest(18).index}


def test_useless_genes_and_samples_are_dropped_and_named(inputs, counts):
    table = counts.assign(S25=0, S26=counts["S01"])
    table.loc["flat"] = [5] * 24 + [0, 5]
    table.loc["rare"] = [0, 3, 4] + [0] * 23
    assert inputs.prepared(table).equals(inputs.prepared(counts))
    inputs.study(table)
    assert all(name in inputs.said for name in ("S25", "S26 = S01", "flat", "rare"))
    kept = inputs.prepared(table, prepare={"copied_samples": "keep", "min_detected": 2})
    assert kept.shape == (13, 25)


def test_samples_that_agree_by_chance_are_kept(inputs):
    rng = np.random.default_rng(0)
    for values in (rng.poisson(0.2, (6, 200)), rng.integers(1, 4, (3, 200))):
        assert inputs.prepared(named(values)).shape[1] == 200


def test_missing_values_are_never_zeros(inputs, clean):
    clean.iloc[0, :2] = clean.iloc[1, :10] = np.nan
    wanted = clean.drop(clean.index[1]).fillna(clean.iloc[0].median())
    assert_values(inputs.prepared(clean), wanted)
    with pytest.raises(UserError, match="12 missing values"):
        inputs.study(clean, prepare={"missing": "refuse"})


@pytest.mark.parametrize(("rule", "times"), [("brightest", 1), ("mean", 0.75), ("sum", 1.5)])
def test_repeated_ids_follow_the_rule(inputs, clean, rule, times):
    table = pd.concat([clean[:1] / 2, clean, clean[1:2] / 2])
    clean.iloc[:2] *= times
    assert_values(inputs.prepared(table, prepare={"repeated_ids": rule}), clean)


@pytest.mark.parametrize("store", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
@pytest.mark.filterwarnings("ignore:Variable names")
def test_a_mean_of_repeats_keeps_what_either_row_measured(inputs, clean, store):
    first, second = clean[:1].copy(), clean[:1].copy()
    first.iloc[0, :10] = second.iloc[0, 9:18] = np.nan
    clean.iloc[0, 9] = clean.iloc[0].drop("S10").median()
    table = as_cells(pd.concat([first, clean[1:], second]), store)
    assert_values(inputs.prepared(table, prepare={"repeated_ids": "mean"}), clean)


def test_a_constant_row_is_never_the_brightest(inputs, clean):
    assert_values(inputs.prepared(pd.concat([clean[:1] * 0 + 16, clean])), clean)


def test_identical_genes_are_named_and_ordered_alike(inputs, clean):
    clean.loc["twin"] = clean.iloc[0]
    assert inputs.prepared(clean).equals(inputs.prepared(clean[::-1]))
    assert "AT1G01010 = twin" in inputs.said


def test_few_samples_are_warned_of(inputs, clean):
    inputs.study(clean.iloc[:, :12])
    assert "12 samples" in inputs.said


@pytest.fixture
def sheet(clean):
    columns = {
        "tissue": ["root", "leaf"] * 12,
        "plant": np.arange(24) // 2,
        "depth": [2.0, 0.5] * 12,
    }
    return pd.DataFrame(columns, clean.columns)


def with_sheet(inputs, table, sheet, **prepare):
    samples = {"samples": inputs.write("sheet.csv", sheet.to_csv())}
    return inputs.prepared(inputs.write("a.csv", table.to_csv()), samples, prepare=prepare)


def test_a_sheet_chooses_samples(inputs, clean, sheet):
    got = with_sheet(inputs, clean, sheet[:1:-1].rename(str.lower), samples={"tissue": "root"})
    assert_values(got, clean.iloc[:, 2::2])
    assert "S01, S02" in inputs.said


def test_a_sheet_averages_replicates(inputs, clean, sheet):
    wanted = clean.T.groupby(sheet["plant"].astype(str)).mean().T
    assert_values(with_sheet(inputs, clean, sheet, average="plant"), wanted)


def test_a_sheet_gives_size_factors(inputs, counts, sheet):
    got = with_sheet(inputs, counts, sheet, size_factors="depth", low_counts="keep")
    assert_values(got, np.log2(counts / sheet["depth"] + 1))


def test_a_batch_is_regressed_out(inputs, clean, sheet):
    design = pd.get_dummies(sheet["tissue"]).to_numpy(float)
    residuals = clean - (design @ np.linalg.lstsq(design, clean.T)[0]).T
    got = with_sheet(inputs, clean, sheet, batch="tissue")
    assert_values(got, residuals.add(clean.mean(axis=1), axis=0))


@pytest.mark.parametrize("levels", [["CNf", "cNf"], ["Aa", "aa"]])
def test_levels_may_differ_only_by_case(inputs, clean, sheet, levels):
    got = with_sheet(inputs, clean, sheet.assign(tissue=levels * 12), samples={"tissue": levels[1]})
    assert_values(got, clean.iloc[:, 1::2])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("tissue\tplant", "{}\t{}\t{}\t"),
        ("tissue\tplant\t", "{}\t{}\t{}"),
        ("tissue\tplant", "{}\t{}\t{}"),
        ("tissue", "{}\t{}"),
        ("library\ttissue", "{}\t{}\t"),
        ("plant\ttissue", "{}\t{}\t"),
        ("sample\ttissue", "{}\t{}\tremark {}"),
    ],
)
def test_a_sheets_header_lies_over_its_columns(inputs, clean, sheet, header, row):
    lines = [header, *(row.format(*cells) for cells in sheet.itertuples())]
    samples = {"samples": inputs.write("sheet.txt", "\n".join(lines))}
    matrix = inputs.write("a.csv", clean.to_csv())
    got = inputs.prepared(matrix, samples, prepare={"samples": {"tissue": "root"}})
    assert_values(got, clean.iloc[:, ::2])


def test_faults_in_a_sheet_are_named(inputs, clean, sheet):
    for faulty, prepare, cause in [
        (sheet, {"batch": "tisue"}, "Did you mean tissue"),
        (sheet, {"samples": {"tissue": "stem"}}, "root, leaf"),
        (sheet, {"size_factors": "plant"}, "'0' in column plant"),
        (sheet.assign(tissue=["Root", "root"] * 12), {"batch": "tissue"}, "'root'"),
        (sheet.rename({"S02": "S01"}), {}, "S01 twice"),
        (sheet.rename("x{}".format), {}, "xS01.*S01"),
    ]:
        with pytest.raises(UserError, match=cause):
            with_sheet(inputs, clean, faulty, **prepare)


def test_reranking_keeps_each_genes_values_and_its_links(inputs):
    rng = np.random.default_rng(0)
    table = independent_counts(rng, 100, 400, 2)
    shared = rng.gamma(2, 0.5, 400) * table.mean().to_numpy()
    table.iloc[:2] = rng.poisson(shared, (2, 400))
    plain = inputs.prepared(table, prepare={"low_counts": "keep"}, design="independent")
    got = inputs.prepared(table)
    np.testing.assert_array_equal(np.sort(got), np.sort(plain))
    link, before = (z_scores(frame.loc[["g0", "g1"]])[0] for frame in (got, plain))
    assert link > 0.9 * before > 5


def test_upper_tails_lie_within_each_counts_step():
    rng, factors = np.random.default_rng(0), np.geomspace(0.3, 3, 20_000)
    counts = rng.negative_binomial(3, 3 / (3 + 4 * factors))
    tails = upper_tails(counts[None].astype(float), factors, rng)[0]
    model = stats.nbinom(3, 3 / (3 + 4 * factors))
    assert np.all((model.sf(counts) - 0.01 < tails) & (tails < model.sf(counts - 1) + 0.01))
    assert stats.kstest(tails, "uniform").pvalue > 0.01


def test_a_panel_of_even_depth_keeps_its_links(inputs):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(6, 2000))
    logs[1:3] = 0.8 * logs[0] + 0.6 * logs[1:3]
    table = named(rng.poisson(300 * np.exp(logs / 2)))
    got = inputs.prepared(table).loc[table.index]
    np.testing.assert_allclose(np.corrcoef(got), np.corrcoef(logs), atol=0.06)


def test_a_pathway_over_half_a_panel_is_not_taken_for_depth(inputs):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(20, 300))
    logs[:10] = 0.8 * rng.normal(size=300) + 0.6 * logs[:10]
    table = named(rng.poisson(100 * np.exp(logs / 2) * 10 ** rng.random(300)))
    error = np.corrcoef(inputs.prepared(table).loc[table.index]) - np.corrcoef(logs)
    assert abs(error[:10, :10].mean()) < 0.06
    assert abs(error[:10, 10:].mean()) < 0.06


def test_a_panel_of_strong_and_weak_genes_is_not_linked(inputs):
    rng, means = np.random.default_rng(0), np.array([[1], [2], [3], [4], [30], [1000]])
    tables = [independent_counts(rng, 6, 400, means) for _ in range(10)]
    z = np.concatenate([z_scores(inputs.prepared(table)) for table in tables])
    assert abs(z.mean()) < 0.2
    assert z.std() < 1.1


NORMALISED = {
    "scanpy": lambda table: as_cells(np.log1p(table / table.sum() * 1e4)),
    "by columns": lambda table: as_cells(np.log1p(table / table.sum() * 90), sparse.csc_matrix),
    "rounded log2": lambda table: np.log2(table / table.sum() * 1e4 + 1).round(3),
    "per million": lambda table: table / table.sum() * 1e6,
    "only logged": lambda table: np.log10(table + 1),
}


@pytest.mark.parametrize("form", NORMALISED)
def test_normalised_cells_are_prepared_as_their_counts(inputs, form):
    table = independent_counts(np.random.default_rng(0), 200, 100, 0.4)
    assert inputs.prepared(NORMALISED[form](table)).equals(inputs.prepared(table))


def test_genes_cut_from_normalised_cells_keep_their_size_factors(inputs):
    table = independent_counts(np.random.default_rng(0), 500, 400, 0.5)
    logs = np.log1p(table / table.sum() * 1e4)[:60]
    assert z_scores(logs).mean() > 0.5
    assert abs(z_scores(inputs.prepared(logs)).mean()) < 0.1
    assert "those that it had" in inputs.said
    assert_values(inputs.prepared(logs, prepare={"scale": "as-is"}), logs)
