"""What the heading of a numeric column says: a sample, a statistic, or a fact about the row."""

import re
from collections import defaultdict

from grnflow.inputs.tables.cells import words

# Each pattern is for a heading's words, in lower case with a space between each two.
_STATISTIC = re.compile(
    r"\b(base ?mean|(log( \d+)? ?|l)(fc|fold ?change)|fold ?change|lfc ?se|ave ?expr|test stat"
    r"|[pq] ?(val(ue)?s?|adj(ust(ed)?)?)|adj p|fdr)\b|^(stat|log ?cpm)$"
)
_BESIDE_STATISTICS = re.compile(r"^(t|b|f|lr)$|^(log ?cpm|stat|lr)\b")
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
_UNIT = r"t|h|hrs?|hours?|min|minutes?|days?|weeks?|sec|seconds?"
_ABOUT_SAMPLES = re.compile(
    rf"(time ?(points?|stamp)?|age)( (in )?({_UNIT}|[sd]))?|hours?|minutes|days?|zt|[hd]pi"
    rf"|batch|dose|replicate|group|condition|{_TALLY}|no|index|unnamed \d+"
)
_DOUBTFUL = {
    *("sd", "se", "sem", "std", "var", "cv", "err", "error", "lower", "upper", "min", "max"),
    *("fc", "ratio", "score", "stat", "rank", "p", "q", "t", "z", "code"),
}
_MEASURES = (
    r"(raw |expected |est |num |read )?(counts?|reads)|readcounts?|^unstranded$",
    r"tpm",
    r"[fr]pkm",
    r"cpm|rpm",
    r"coverage|cov",
)
"""The ways to state one sample's expression, the most useful first."""
_MEASURE = [re.compile(rf"\b({pattern})\b") for pattern in _MEASURES]


def statistics(headings: list[str]) -> list[str]:
    """The results of a test. limma's `t` and `B` count only beside clearer ones."""
    phrases = {name: _phrase(name) for name in headings}
    found = [name for name, phrase in phrases.items() if _STATISTIC.search(phrase)]
    if len(found) >= 2:
        beside = [name for name, phrase in phrases.items() if _BESIDE_STATISTICS.search(phrase)]
        found += [name for name in beside if not _is_log_cpm(name, beside, headings)]
    return list(dict.fromkeys(found))


def _is_log_cpm(name: str, beside: list[str], headings: list[str]) -> bool:
    """edgeR's `logCPM` comes once for each test. More of them than tests are the samples."""
    tests = sum("fc" in _phrase(heading) or "fold" in _phrase(heading) for heading in headings)
    return "cpm" in name.lower() and sum("cpm" in one.lower() for one in beside) > max(1, tests)


def annotations(headings: list[str]) -> set[str]:
    """Statistics, and facts about a gene or a sample, such as `Gene start (bp)` or `batch`."""
    found = set(statistics(headings))
    for name in headings:
        phrase = _phrase(name)
        if _ABOUT_GENES.fullmatch(phrase) or _UNCERTAINTY.search(phrase) or is_about_samples(name):
            found.add(name)
    return found


def is_about_samples(heading: str) -> bool:
    """A fact such as a time or a batch, which is no gene where the samples are the rows."""
    return heading == "#" or _ABOUT_SAMPLES.fullmatch(_phrase(heading)) is not None


def without_doubt(heading: str) -> str | None:
    """`wt` for `WT_sd`: the rest of a heading that may be a statistic's; None if it may not."""
    found = words(heading)
    rest = [word for word in found if word not in _DOUBTFUL]
    return stem(" ".join(rest)) if len(rest) < len(found) else None


def stem(heading: str) -> str:
    """A heading without the word for what it measures: the sample's name."""
    phrase = re.sub(r"\b(mean|avg|average|signal|value)\b", "", _phrase(heading))
    for measure in _MEASURE:
        phrase = measure.sub("", phrase)
    return " ".join(phrase.split())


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


def _phrase(heading: str) -> str:
    return " ".join(words(heading))
