"""Which of a file's words may be repeated in a message.

A stranger's recipe can name any file on this machine as a list, and the audit log and the report
are made to be sent back. So what matches nothing is counted, and quoted only if plainly an id.
"""

import re
from collections.abc import Collection, Iterable

from grnflow.errors import counted, some

_ID = re.compile(r"\w[\w.|()/-]{0,39}")
_LONGEST_SYMBOL = 15


def could_be_id(word: str) -> bool:
    return _ID.fullmatch(word) is not None


def shape(name: str) -> str:
    """`A9A9` for `AT1G01010`: what the ids of one kind have in common."""
    return re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]+", "a", re.sub(r"\d+", "9", name)))


def quotable(unmatched: Collection[str], matched: Collection[str]) -> list[str]:
    """The unmatched names that are plainly ids, of a file that is plainly a list of them.

    In such a file most names match, or have the shape of one that does and is no common word.
    """
    ids = list(filter(could_be_id, unmatched))
    shapes = {shape(name) for name in matched} - {"a", "a_a"}
    if len(matched) > len(unmatched):
        return [name for name in ids if len(name) <= _LONGEST_SYMBOL or shape(name) in shapes]
    alike = [name for name in ids if shape(name) in shapes]
    return alike if 2 * (len(matched) + len(alike)) > len(matched) + len(unmatched) else []


def examples(names: Iterable[str]) -> str:
    """A few names from a file that matches nothing, for the error that ends the run."""
    distinct = [name for name in dict.fromkeys(names) if name]
    ids = list(filter(could_be_id, distinct))
    if 2 * len(ids) > len(distinct):
        return some(ids, 3)
    return f"{counted(len(distinct), 'line')} of other text" if distinct else "no rows"
