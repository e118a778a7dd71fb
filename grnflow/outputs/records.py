"""The records of a run: its audit log, its evaluation and its lock."""

import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from grnflow.core.audit import Event

AUDIT = "audit.jsonl"
EVALUATION = "evaluation.json"
LOCK = "recipe.lock.yaml"
LOCKS = {"run": LOCK, "simulate": "simulation.lock.yaml", "bench": "benchmark.lock.yaml"}
"""The lock that each command writes."""


def write_json(value: Any, path: Path) -> None:
    path.write_text(json.dumps(_plain(value), indent=1) + "\n", encoding="utf-8")


def write_audit(events: Iterable[Event], folder: Path) -> None:
    lines = (json.dumps(_plain(event), ensure_ascii=False) + "\n" for event in events)
    with (folder / AUDIT).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)


def read_audit(folder: Path) -> list[Event]:
    return [json.loads(line) for line in (folder / AUDIT).read_bytes().splitlines()]


def _plain(value: Any) -> Any:
    """What strict JSON can hold: no NumPy types, and null for NaN and infinity."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, Iterable) else str(value)
