"""Write the files that are made from the pydantic models: the schemas and the references.

Run after changing a model: uv run python scripts/generate.py
"""

import json
from pathlib import Path

from grnflow.core.meanings import BY_EDGES, COMMON, Meaning
from grnflow.recipe.model import Recipe
from grnflow.recipe.schema import MODELS, schema_text

ROOT = Path(__file__).parent.parent
INTRODUCTION = """\
# Recipe reference

<!-- Made from the models by scripts/generate.py. -->

The shortest recipe is `inputs.expression` and `engine.name`. An unknown key is an error, and so is
one that would have no effect. Paths start from the recipe's folder. `--set KEY=VALUE` acts as if
the file said so. For completion in an editor, save the output of `grnflow schema` and put
`# yaml-language-server: $schema=PATH` on the recipe's first line.

A *file* is a path, or the keys under [File](#file). *Genes* are `all`, a list of ids, a file, a
[promoter motif](#promotermotif), a [gene set](#namedset), a [column of `var`](#markedgenes) or a
[simulated set](#simulatedgenes). A plugin is given by its bare name,
or by `name` (for a simulator, `model`) beside its own keys.
"""
WORDS = {"string": "text", "boolean": "true, false", "object": "mapping"}
COLUMNS = """\
# What the columns mean

<!-- Made from the declarations by scripts/generate.py. -->

Look under your engine first, and then under [every engine](#every-engine). A name such as
`leads.reason` is the column `reason` of `leads.tsv`; a bare name holds wherever the column occurs.
The report, and `meanings.tsv` in a result folder, give the same words for that result alone.
"""
ENGINES = {
    "`direct`": {"name": "direct"},
    "`ggm`": {"name": "ggm"},
    "`ggm`, published": {"name": "ggm", "procedure": "published"},
    "`cid`": {"name": "cid"},
    "`cid`, published": {"name": "cid", "procedure": "published"},
    **{f"`{name}`": {"name": name} for name in ("pairwise", "aracne", "clr")},
}


class Reference:
    """A table for each model that the recipe's schema reaches, in the order met."""

    def __init__(self, schema):
        self.definitions = schema["$defs"]
        self.file_keys = set(self.definitions["File"]["properties"])
        self.models = {"Recipe": schema}

    def text(self):
        sections = []
        while len(sections) < len(self.models):
            sections.append(self.section(*list(self.models.items())[len(sections)]))
        return "\n".join([INTRODUCTION, *sections])

    def section(self, title, model):
        keys, about = model["properties"], one_line(model.get("description", "").split("\n\n")[0])
        if title != "File" and self.file_keys <= set(keys):
            keys = {key: field for key, field in keys.items() if key not in self.file_keys}
            about += " It takes the keys of a [File](#file) too."
        rows = [
            f"| `{key}` | {', '.join(dict.fromkeys(self.values(field)))} "
            f"| {'required' if key in model.get('required', ()) else default(field)} "
            f"| {one_line(field.get('description', ''))} |\n"
            for key, field in keys.items()
            if "const" not in field
        ]
        header = "\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n" if rows else ""
        return f"## {title}\n\n{about}\n{header}{''.join(rows)}"

    def values(self, field):
        if options := field.get("anyOf", field.get("oneOf")):
            words = [word for option in options for word in self.values(option)]
            if any("PromoterMotif" in word for word in words):
                return ["genes"]
            links = [word for word in words if word.startswith("[`")]
            return links or words
        if "$ref" in field:
            title = field["$ref"].rpartition("/")[2]
            if "const" in self.definitions[title].get("properties", {}).get("name", {}):
                return self.values(self.definitions[title])
            self.models.setdefault(title, self.definitions[title])
            return [f"[{title}](#{title.lower()})"]
        if "properties" in field:  # a plugin, whose first key is its name
            self.models.setdefault(field["title"], field)
            name = next(iter(field["properties"].values()))["const"]
            return [f"[`{name}`](#{field['title'].lower()})"]
        if "enum" in field or "const" in field:
            return [f"`{word}`" for word in field.get("enum", [field.get("const")])]
        if field.get("type") == "array":
            return [f"list of {', '.join(self.values(field['items']))}"]
        kind = field.get("type", "any")
        return [] if kind == "null" else [WORDS.get(kind, kind)]


def default(field):
    value = field.get("default")
    return "" if value is None else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def one_line(text):
    return " ".join(text.split()).replace("|", r"\|")


def column_reference():
    sections = {"Every engine": COMMON, "Regulators, for every engine but `ggm`": BY_EDGES}
    for title, engine in ENGINES.items():
        recipe = Recipe.model_validate({"engine": engine, "roles": {"targets": ["a", "b"]}})
        sections[title] = recipe.engine.column_meanings(recipe.significance)
    lines = [COLUMNS]
    for title, meanings in sections.items():
        lines += [f"## {title}\n", "| Column | Value | Meaning |", "|---|---|---|"]
        for column, given in meanings.items():
            meaning = Meaning(given) if isinstance(given, str) else given
            lines.append(f"| `{column}` | | {one_line(meaning.text)} |")
            lines += [f"| | `{key}` | {one_line(text)} |" for key, text in meaning.values.items()]
        lines.append("")
    return "\n".join(lines)


def generated():
    """The text of each generated file, by path."""
    files = {ROOT / f"schemas/{kind}.schema.json": schema_text(kind) for kind in MODELS}
    files[ROOT / "docs/columns.md"] = column_reference()
    return files | {ROOT / "docs/recipe.md": Reference(json.loads(schema_text("recipe"))).text()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
