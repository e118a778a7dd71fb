"""JSON Schemas, generated from the models and the installed plugins."""

import json

from grnflow.errors import UserError, suggest
from grnflow.recipe.benchmark import Benchmark
from grnflow.recipe.document import Document
from grnflow.recipe.model import Recipe

MODELS: dict[str, type[Document]] = {"recipe": Recipe, "benchmark": Benchmark}


def schema_text(kind: str) -> str:
    if kind not in MODELS:
        raise UserError(f"There is no schema '{kind}'. {suggest(kind, MODELS)}")
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(schema | MODELS[kind].model_json_schema(), indent=2) + "\n"
