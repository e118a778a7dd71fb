"""The words over and in the columns of a table of edges."""

from grnflow.inputs.tables.cells import words

_ROLES = {
    "source": "source sources regulator regulators regulatory tf tfs factor from parent",
    "target": "target targets regulated tg to child",
    "verdict": "edge label true truth gold class interaction interacts exists present significant",
    "weight": "score weight importance confidence confidences mi probability prob posterior "
    "likelihood strength correlation cor corr rho coef coefficient beta zscore value",
    "lowest": "p pval pvalue padj q qval qvalue fdr rank",
    "sign": "sign mor mode effect regulation direction type stimulation inhibition activation "
    "repression",
    "fact": "id ids pmid pmids pubmed year start end position index chr "
    "strand stop summit width length distance dist",
}
"""The words that mark each kind of column, the clearest first."""
_ROLE_WORDS = {role: text.split() for role, text in _ROLES.items()}

_ACTIVATES = "+ ac activates activate activation activator activated positive up induces induced"
_REPRESSES = (
    "- \u2212 re represses repress repression repressor repressed negative down inhibits inhibition"
)
SIGNS = dict.fromkeys(_ACTIVATES.split(), 1) | dict.fromkeys(_REPRESSES.split(), -1)
RELATIONS = {*SIGNS, "pd", "pp", "du", "dual", "regulates", "binds", "unknown", "->", "-|", "+-"}


def rank(heading: str, role: str) -> int | None:
    """How far down the role's words the heading's clearest one stands; None if it has none."""
    found = set(words(heading))
    return next((at for at, word in enumerate(_ROLE_WORDS[role]) if word in found), None)


def marks(heading: str, role: str) -> bool:
    return rank(heading, role) is not None


def end_of(heading: str) -> str | None:
    """`source` or `target`, if the heading says which. `TF target` heads targets."""
    return next((end for end in ("target", "source") if marks(heading, end)), None)
