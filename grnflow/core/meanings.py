"""What columns and their values mean: said once, for the report, `meanings.tsv` and the manual."""

from collections.abc import Mapping
from typing import NamedTuple


class Meaning(NamedTuple):
    """A column in plain words."""

    text: str
    values: Mapping[str, str] = {}
    """What each of a fixed set of values means, by its text in the file."""
    heading: str = ""
    """What the report calls the column, if its name would mislead."""


Meanings = Mapping[str, Meaning | str]
"""By `table.column`, or by `column` for any table that has it."""

ORIENTED_BY = Meaning(
    "What gave the edge its direction.",
    {
        "roles": "Only this way round is allowed by your lists of sources and targets.",
        "perturbation": "Perturbing the source moves the target, and not the reverse.",
        "prior": "The prior holds this direction only.",
        "time": "The source's past predicts the target better than the reverse. On real series "
        "this is often wrong.",
        "none": "Nothing: either gene may regulate the other.",
    },
)

COMMON: Meanings = {
    "source": "The gene that would regulate. If the direction is unknown, just one of the two.",
    "target": "The gene that would be regulated.",
    "gene": "The gene's id, as in your matrix.",
    "symbol": "Its name from `inputs.symbols`, or else its id.",
    "directed": "Whether it is known which of the two genes regulates the other.",
    "sign": Meaning(
        "How the target follows the source.",
        {
            "1": "Positive: it rises with the source, as under activation.",
            "-1": "Negative: it falls as the source rises, as under repression.",
            "0": "Neither: a U-shape or another relation that is not monotone, or one whose sign "
            "the data do not show.",
        },
    ),
    "score": "The engine's strength of evidence. Higher is better; compare within this run only.",
    "p_value": "How often chance alone would give so strong a link, for one pair taken alone. 0 "
    "stands for a value too small to compute.",
    "q_value": "The p-value, corrected for the number of tests. With the default correction, the "
    "share of chance links to expect among those at least this strong. It does not show that a "
    "link is direct regulation.",
    "layer": "Steps above the targets, which are layer 0. Without layers, all regulators are in 1.",
    "role": Meaning(
        "What your recipe allows the gene to be.",
        {
            "source": "A candidate regulator.",
            "target": "A possible target.",
            "both": "A candidate regulator and a possible target.",
            "none": "Neither a candidate regulator nor a possible target.",
        },
    ),
    "in_prior": "Whether your prior holds this pair.",
    "p_if_independent": "The engine's p-value. It does not hold, as samples are not independent.",
    "q_if_independent": "The engine's q-value, which does not hold for the same reason.",
    "rival_count": Meaning(
        "How many other sources the data cannot tell from this one. Any of them may be the real "
        "regulator.",
        heading="number of rivals",
    ),
    "rivals": Meaning("Those other sources, best first; at most 40.", heading="best rivals"),
    "nodes.in_degree": "Edges into the gene, with those of unknown direction.",
    "nodes.out_degree": "Edges out of the gene, with those of unknown direction.",
    "regulators.rank": "The candidate's place in its layer; 1 is best.",
    "regulators.selected": "Whether the engine kept it as a regulator in this layer.",
    "leads.correlation": "The pair's plain correlation, from -1 to 1.",
    "leads.p_value": "Of that correlation, under the design, and not corrected for many pairs.",
    "leads.reason": Meaning(
        "Why the pair is no edge.",
        {
            "not_significant": "Chance could have given it, among so many pairs.",
            "passed_over": "It is significant, but the engine found it indirect or second best.",
        },
    ),
    "leads.more_conditions": "At least how many more conditions (or time points, or independent "
    "samples) would give a link of this strength an even chance to pass.",
    "sample": "The sample's name, as in your matrix.",
    "samples.condition": "Samples of one condition are replicates. Empty if each stands alone.",
    "samples.batch": "The batch whose effect was removed or allowed for.",
    "samples.series": "The time course that the sample belongs to.",
    "samples.time": "Its time in that course.",
    "samples.perturbed": "The genes that were knocked out, knocked down or overexpressed in it.",
    "regulons.weight": "Positive if the target rises with the regulator, negative if it falls, and "
    "0 if neither. Its size, up to 1, follows the pair's score.",
    "regulons.confirmed": "Whether the pair is an edge. The others have passed no test.",
    "enrichment.source": "The regulator whose regulon was tested.",
    "enrichment.gene_set": "The set's name.",
    "enrichment.description": "What your file says of the set.",
    "enrichment.overlap": "How many of the regulon's targets, confirmed or not, are in the set.",
    "enrichment.targets": Meaning("The regulon's targets in all.", heading="regulon size"),
    "enrichment.set_size": "The set's genes that could have been targets.",
    "enrichment.background": "All genes that could have been targets.",
    "enrichment.fold": "The overlap, over what chance would give.",
    "enrichment.p_value": "Of so large an overlap by chance (hypergeometric test).",
    "enrichment.q_value": "The same, corrected over all regulators and sets.",
    "enrichment.genes": "The genes of the overlap.",
    "comparison.kind": Meaning(
        "What is compared.",
        {"activity": "The source's activity.", "edge": "The source's correlation with the target."},
    ),
    "comparison.effect": "The value in `group` less that in `reference`.",
    "comparison.p_value": "Of any difference among the groups. Empty without replicates.",
    "comparison.q_value": "The same, corrected over all rows. At most 0.05 counts as different.",
    "comparison.group": "Of two groups, the one that is not the reference; of more, the highest.",
    "comparison.reference": "The control, or the first by name; of more groups, the lowest.",
    "comparison.in_*": "The mean activity, or the correlation, in this group.",
    "components.label": "The sample's cell type, condition or group.",
    "components.pc1": "Its place on the first principal component.",
    "components.pc2": "Its place on the second.",
    "components.doubt": Meaning(
        "Why the sample should be checked, if it should.",
        {
            "outlier": "It lies far from every other sample.",
            "swapped": "It lies closer to another condition than to its own.",
        },
    ),
    "components.resembles": "That other condition.",
}
"""Of the tables that every engine's result has. An engine may give its own account of any."""
BY_EDGES: Meanings = {
    "regulators.score": Meaning(
        "Its edges as a source, with those of unknown direction.", heading="edges"
    ),
    "regulators.selected": Meaning(
        "Whether it has any such edge. This is no test of the regulator.", heading="has an edge"
    ),
    "regulators.summed_score": "The sum of those edges' scores, which breaks ties.",
    "regulators.best_score": "Its best score with any target, which orders those without an edge.",
}
"""Where the engine does not rank the regulators itself."""


def meaning_of(table: str, column: str, *declared: Meanings) -> Meaning:
    """The most particular declaration, and of equals the first. `in_*` covers `in_cold`."""
    keys = f"{table}.{column}", f"{table}.{column.partition('_')[0]}_*", column
    found = next((each[key] for key in keys for each in declared if key in each), "")
    return Meaning(found) if isinstance(found, str) else found


def permutation_floor(permutations: int) -> str:
    return (
        f"With {permutations:,} permutations it cannot fall below {1 / (permutations + 1):.2g}, "
        "which therefore means 'this or less'."
    )
