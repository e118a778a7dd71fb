"""YAML in and out. Scalars stay text, so that the genes `NO` and `1E5` reach pydantic unchanged."""

import io
import json
import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from grnflow.errors import UserError
from grnflow.recipe.faults import Key, dotted

MAX_VALUES = 500_000
MAX_CHARACTERS = 10_000_000
MAX_DEPTH = 32
_OPENS_A_VALUE = re.compile(r"[,\[{]|[-?:]\s")
_PASTED_SPACE = "\N{NO-BREAK SPACE}"
_REMEDIES = {
    "'\\t'": "Indent with spaces, not tabs.",
    "expected ':'": "Write `key: value`, with a space after the colon, here or on the line above.",
    "mapping values": "Check the indentation, or put quotes around a value that holds a colon.",
    "<block end>": "Indent the keys of one section alike.",
    "escape": "Write a path with / or without quotes.",
    "another document": "Remove the `---` line.",
}


@dataclass
class Parsed:
    """Plain data, and where each key was written."""

    label: str
    data: Any = None
    places: dict[Key, str] = field(default_factory=dict)

    def place(self, key: Key) -> str:
        """`file:line:column` of a key, or of the nearest section that holds it."""
        written: Key = ()
        for part in key:  # a short form, such as one file for a list, has fewer levels
            if (*written, part) in self.places:
                written = (*written, part)
        return self.places.get(written, f"{self.label}:1:1")


def parse(text: str, label: str) -> Parsed:
    """Read one YAML document. Repeated keys and runaway aliases are refused."""
    parsed = Parsed(label)
    values = characters = 0
    too_large = UserError(
        f"{label}: more than {MAX_VALUES:,} values, {MAX_CHARACTERS:,} characters or {MAX_DEPTH} "
        "levels, once aliases are expanded. Put long gene lists in files."
    )
    if next(islice(_OPENS_A_VALUE.finditer(text), MAX_VALUES, None), None):
        raise too_large  # before the parser spends a minute and gigabytes on them

    def count(node: Node, key: Key) -> None:
        nonlocal values, characters
        values += 1
        characters += len(node.value)
        if values > MAX_VALUES or characters > MAX_CHARACTERS or len(key) > MAX_DEPTH:
            raise too_large

    def convert(node: Node, key: Key) -> Any:
        count(node, key)
        if isinstance(node, SequenceNode):
            for index, item in enumerate(node.value):
                parsed.places[(*key, index)] = _place(label, item.start_mark)
            return [convert(item, (*key, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, MappingNode):
            is_item = bool(key) and isinstance(key[-1], int)  # a listed NULL is a gene
            return None if str(node.tag).endswith(":null") and not is_item else node.value
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for name, item in node.value:
            place = _place(label, name.start_mark)
            if not isinstance(name, ScalarNode):
                raise UserError(
                    f"{place} a key must be a word, not a list or a section. Put quotes around "
                    "text that has braces or brackets."
                )
            child = (*key, name.value)
            count(name, child)
            if str(name.tag).endswith(":merge") and isinstance(item, MappingNode):
                merged |= convert(item, (*key, "<<"))
                continue
            if child[-1] in mapping:
                raise UserError(
                    f"{place} {dotted(child)}: this key is also set at {parsed.places[child]}. "
                    "Keep one."
                )
            parsed.places[child] = place
            mapping[name.value] = convert(item, child)
        return merged | mapping

    try:
        root = YAML(typ="safe", pure=True).compose(text.replace(_PASTED_SPACE, " "))
    except MarkedYAMLError as error:
        place, problem = _place(label, error.problem_mark), str(error.problem).removeprefix("but ")
        remedy = next((f" {text}" for sign, text in _REMEDIES.items() if sign in problem), "")
        raise UserError(f"{place} this is not valid YAML: {problem}.{remedy}") from None
    except (YAMLError, RecursionError, AssertionError) as error:
        raise UserError(f"{label}: this is not valid YAML: {error}") from None
    parsed.data = None if root is None else convert(root, ())
    return parsed


def dump(data: Any) -> str:
    """Block-style YAML, in the order given."""
    writer = YAML(typ="rt")
    writer.width = 4096
    writer.allow_unicode = _PASTED_SPACE not in json.dumps(data, ensure_ascii=False)  # see `parse`
    writer.indent(sequence=4, offset=2)
    text = io.StringIO()
    writer.dump(data, text)
    return text.getvalue()


def _place(label: str, mark: Any) -> str:
    return f"{label}:{mark.line + 1}:{mark.column + 1}"
