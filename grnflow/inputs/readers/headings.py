"""What the heading of a numeric column says: a sample, a statistic, or a fact about the row."""

import re
from collections import defaultdict

from grnflow.inputs.tables.cells import words

# Each pattern is for a heading's words, in lower case with a space between each two.
_FOLD_CHANGE = re.compile(r"\b(log( \d+)? ?(fc|fold ?change)|fold ?change)\b")
_STATISTIC = re.compile(
    rf"{_FOLD_CHANGE.pattern}|^(stat|log ?cpm)$"
    r"|\b(base ?mean|lfc ?se|ave ?expr|test stat|fdr|(adj )?[pq] ?(val(ue)?s?|adj(ust(ed)?)?))\b"
)
_BESIDE_STATISTICS = re.compile(r"\b(t|a|b|f|lr|lfc|stat|coef|log ?cpm)\b")
_UNCERTAINTY = re.compile(
    r"\b(conf|ci) (lo|hi|low|high|lower|upper)\b|\b(variance|stde?v|stderr|n ?beads)\b"
    r"|\b(uncertainty|dispersion) var\b"
)
_FACT = (
    r"length|len|start|end|stop|position|width|chr(om(osome)?)?|seqnames?|strand|gc|tax(on)?"
    r"|sd|gweight|gorder"
)
_TALLY = r"(total|sum|mean|average|median)s?"
_QUALIFIER = (
    r"gene|transcript|tx|exon(ic)?|cds|row|eff(ective)?|percent(age)?|scaffold"
    r"|name|id|content|bp|kb"
)
_ABOUT_GENES = re.compile(
    rf"(({_QUALIFIER}) ?)*({_FACT}|{_TALLY})( ?({_QUALIFIER}|{_FACT}|{_TALLY}))*|row"
)
_ABOUT_SAMPLES = re.compile(
    r"(time ?(points?|stamp)?|age)( (in )?([hsd]|hrs?|hours?|min|minutes?|days?|weeks?|sec\w*))?"
    rf"|batch|dose|replicate|group|condition|{_TALLY}|no|index|unnamed \d+"
)
_TIME = re.compile(r"hours?|minutes|days?|zt|[hd]pi|\w+ time")
"""Facts about samples too, though one sample may be called `Day`."""
_SUMMARY = re.compile(rf"\b({_TALLY}|avg)\b")
_DOUBTFUL = {
    *("sd", "se", "sem", "std", "var", "cv", "err", "error", "lower", "upper", "min", "max"),
    *("fc", "ratio", "score", "stat", "rank", "p", "q", "t", "z", "lfc", "coef", "code"),
}
_MEASURES = (
    r"(raw |expected |est |num |read )?(counts?|reads)|readcounts?|^unstranded$",
    r"tpm",
    r"[fr]pkm",
    r"cpm|rpm",
    r"coverage|cov",
)
"""The ways to state one sample's expression, the most useful first."""
_MEASURED = re.compile(rf"{_SUMMARY.pattern}|\b(signal|value|{'|'.join(_MEASURES)})\b")
_MEASURE = [re.compile(rf"\b({pattern})\b") for pattern in _MEASURES]


def statistics(headings: list[str]) -> list[str]:
    """The results of tests. limma's `t_KO` and `B_KO` count only beside clearer ones for `KO`."""
    phrases = {name: _phrase(name) for name in headings}
    found = [name for name, phrase in phrases.items() if _STATISTIC.search(phrase)]
    are_ratios = all(_FOLD_CHANGE.search(phrases[name]) for name in found)
    if are_ratios and 2 * len(found) > max(6, len(headings)):
        return []  # each sample against its control
    tests = {_without(_STATISTIC, phrases[name]) for name in found} if len(found) > 1 else set()
    is_lettered = "c" in phrases.values()
    return found + [
        name
        for name, phrase in (phrases.items() if tests else ())
        if _BESIDE_STATISTICS.search(phrase)
        and _without(_BESIDE_STATISTICS, phrase, 1) in tests
        and not (name in found or (is_lettered and len(name) == 1 and name.isupper()))
    ]


def annotations(headings: list[str]) -> set[str]:
    """Statistics, and facts about a gene or a sample, such as `Gene start (bp)` or `batch`."""
    found = {*statistics(headings), "#"}
    for name in headings:
        phrase = _phrase(name)
        is_fact = _ABOUT_GENES.fullmatch(phrase) or _ABOUT_SAMPLES.fullmatch(phrase)
        if is_fact or _UNCERTAINTY.search(phrase):
            found.add(name)
    return found


def is_about_samples(heading: str) -> bool:
    """A fact such as a time or a batch, which is no gene where the samples are the rows."""
    phrase = _phrase(heading)
    return heading == "#" or bool(_ABOUT_SAMPLES.fullmatch(phrase) or _TIME.fullmatch(phrase))


def summaries(headings: list[str]) -> set[str]:
    """`WT_mean`, and `WT_sd` with it, where the replicates `WT_1` and `WT_2` have their columns."""
    means = {name for name in headings if _SUMMARY.search(_phrase(name))}
    plain = [name for name in headings if name not in means and without_doubt(name) is None]
    groups = {
        stem(name)
        for name in means
        if sum(set(stem(name).split()) <= set(words(other)) for other in plain) > 1
    }
    return {name for name in means if stem(name) in groups} | {
        name for name in (headings if groups else ()) if without_doubt(name) in groups
    }


def extensions(headings: list[str]) -> set[str]:
    """The headings that add a word to another's, as `A.Detection` does to `A`."""
    stems = {name: stem(name).split() for name in headings}
    known = {tuple(found) for found in stems.values()}
    return {
        name
        for name, found in stems.items()
        if len(found) > 1 and found[-1].isalpha() and tuple(found[:-1]) in known
    }


def without_doubt(heading: str) -> str | None:
    """`wt` for `WT_sd`: the rest of a heading that may be a statistic's; None if it may not."""
    found = words(heading)
    rest = [word for word in found if word not in _DOUBTFUL]
    return stem(" ".join(rest)) if len(rest) < len(found) else None


def stem(heading: str) -> str:
    """A heading without the word for what it measures: the sample's name."""
    return _without(_MEASURED, _phrase(heading))


def lesser_measures(headings: list[str]) -> set[str]:
    """Where each sample has several measures, such as `A_count` and `A_FPKM`, all but the best."""
    ranks = {name: _measure_rank(name) for name in headings}
    if len(set(ranks.values())) < 2:
        return set()
    by_sample = defaultdict(set)
    for name, rank in ranks.items():
        by_sample[stem(name)].add(rank)
    return {name for name, rank in ranks.items() if rank > min(by_sample[stem(name)])}


def is_measure(heading: str) -> bool:
    """Whether a heading names only what is measured, as in the table of a single sample."""
    return _measure_rank(heading) >= 0 and not stem(heading)


def _measure_rank(heading: str) -> int:
    phrase = _phrase(heading)
    return next((rank for rank, measure in enumerate(_MEASURE) if measure.search(phrase)), -1)


def _without(pattern: re.Pattern[str], phrase: str, count: int = 0) -> str:
    return " ".join(pattern.sub("", phrase, count).split())


def _phrase(heading: str) -> str:
    return " ".join(words(heading))
