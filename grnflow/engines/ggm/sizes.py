"""How a recipe states the size of a layer."""

import math
import re
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, PositiveInt

_SHARE = r"([0-9]*\.?[0-9]+) *%"
_OneSize = Literal["auto"] | PositiveInt | Annotated[str, Field(pattern=f"^{_SHARE}$")]


def _parse(value: Any) -> int | str | list[int | str]:
    if isinstance(value, list | tuple) and value:
        return [_parse_one(item) for item in value]
    return _parse_one(value)


def _parse_one(value: Any) -> int | str:
    text = str(value).strip()
    if text == "auto" or (text.isdecimal() and int(text) > 0):
        return int(text) if text.isdecimal() else text
    if (share := re.fullmatch(_SHARE, text)) and 0 < float(share[1]) <= 100:
        return f"{share[1]}%"
    raise ValueError(
        f"{value!r:.60} is not a layer size. Give auto, a whole number such as 14, a share of the "
        'candidates such as "5%", or a list of these with one for each layer.'
    )


LayerSize = Annotated[
    int | str | list[int | str],
    PlainValidator(_parse, json_schema_input_type=_OneSize | list[_OneSize]),
]


def resolve_size(size: int | str, candidates: int) -> int | None:
    """The most regulators that a layer may keep, or None if the data are to decide."""
    if isinstance(size, int):
        return size
    return None if size == "auto" else math.ceil(round(float(size[:-1]) * candidates / 100, 9))
