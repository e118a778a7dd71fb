"""How a recipe names a plugin, and how the plugin's parameters join validation and the schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from grnflow import registry
from grnflow.contracts.plugin import Plugin
from grnflow.errors import UserError, suggest
from grnflow.recipe.settings import refuse


@dataclass(frozen=True)
class Registered:
    """Marks a field that holds a plugin: `Annotated[Engine, Registered(Engine)]`.

    A recipe gives the bare name, or a mapping of the parameters with the name under `key`.
    """

    contract: type[Plugin]
    key: str = "name"
    offered: type = Plugin
    """The schema lists only its subclasses."""

    def __get_pydantic_core_schema__(self, _: Any, __: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(
            self._choose,
            serialization=core_schema.plain_serializer_function_ser_schema(
                self._dump, info_arg=True
            ),
        )

    def __get_pydantic_json_schema__(
        self, _: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        working = registry.working(self.contract).items()
        plugins = {name: plugin for name, plugin in working if issubclass(plugin, self.offered)}
        options: list[JsonSchemaValue] = [{"enum": list(plugins)}]
        for name, plugin in plugins.items():
            plugin.model_rebuild()
            reference = handler(plugin.__pydantic_core_schema__)
            schema = handler.resolve_ref_schema(reference)
            schema["properties"] = {self.key: {"const": name}, **schema["properties"]}
            schema["required"] = sorted({self.key, *schema.get("required", [])})
            options.append(reference)
        return {"anyOf": options}

    def _choose(self, value: Any, info: core_schema.ValidationInfo) -> Plugin:
        if isinstance(value, self.contract):
            return value
        parameters = dict(value) if isinstance(value, Mapping) else {self.key: value}
        name = parameters.pop(self.key, None)
        if not isinstance(name, str):
            choices = suggest("", registry.names(self.contract))
            raise refuse([((self.key,), f"name one {self.contract.kind} here. {choices}")])
        try:
            plugin = registry.load(self.contract, name)
        except UserError as error:
            key = (self.key,) if isinstance(value, Mapping) else ()
            raise refuse([(key, str(error))]) from None
        return plugin.model_validate(parameters, context=info.context)

    def _dump(self, plugin: Plugin, info: core_schema.SerializationInfo) -> Any:
        parameters = plugin.model_dump(mode=info.mode, context=info.context)
        return {self.key: plugin.name, **parameters} if parameters else plugin.name
