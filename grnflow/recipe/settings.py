"""The base of every recipe section: frozen, closed to unknown keys, and reporting all faults."""

from collections.abc import Container, Iterator, Mapping
from typing import Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ModelWrapValidatorHandler,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidationInfo,
    model_serializer,
    model_validator,
)
from pydantic_core import InitErrorDetails, PydanticCustomError

from grnflow.errors import suggest
from grnflow.recipe.faults import Key, explain

S = TypeVar("S")


def refuse(faults: list[tuple[Key, str]]) -> ValidationError:
    """An error to raise from a validator: one message for each key below the validated one."""
    details: list[InitErrorDetails] = [
        {"type": PydanticCustomError("fault", "{text}", {"text": text}), "loc": key, "input": None}
        for key, text in faults
    ]
    return ValidationError.from_exception_data("recipe", details)


class Settings(BaseModel):
    """A section of a recipe. The docstring under each field is its documentation.

    YAML scalars arrive as text, so a union of a number and a word must try the number first.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def expand(cls, value: Any) -> Any:
        """The mapping that a short form stands for, such as `{path: x}` for `x`."""
        return value

    def chosen(self) -> dict[str, Any]:
        """The keys that were set, and not left to their defaults."""
        return {key: value for key, value in self if key in self.model_fields_set}

    def ignored(self) -> dict[str, str]:
        """The keys that have no effect given the others, each with a clause that says why.

        Setting one is a fault, and the lock leaves them out.
        """
        return {}

    def would_ignore(self, keys: Container[str]) -> list[tuple[Key, str]]:
        """A fault for each of these keys that has no effect."""
        return [
            ((key,), f"would be ignored, because {reason}. Remove it.")
            for key, reason in self.ignored().items()
            if key in keys
        ]

    def find(self, kind: type[S]) -> Iterator[tuple[Key, S]]:
        """Every value of a type in this section and those below, with its key."""

        def walk(key: Key, value: Any) -> Iterator[tuple[Key, S]]:
            if isinstance(value, kind):
                yield key, value
            if isinstance(value, list | tuple):
                value = dict(enumerate(value))
            for part, child in (
                dict(value).items() if isinstance(value, BaseModel | Mapping) else ()
            ):
                yield from walk((*key, part), child)

        return walk((), self)

    @classmethod
    def _remedy(cls, unknown: str) -> str:
        return suggest(unknown, cls.model_fields)

    @model_validator(mode="wrap")
    @classmethod
    def _gather_faults(
        cls, value: Any, validate: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        value = cls.expand(value)
        if not isinstance(value, Mapping):
            return validate(value)
        known = cls.model_fields
        faults: list[tuple[Key, str]] = [
            ((key,), f"unknown key. {cls._remedy(str(key))}") for key in value if key not in known
        ]
        given = {key: item for key, item in value.items() if key in known and item is not None}
        try:
            settings = validate(given)
        except ValidationError as error:
            raise refuse(faults + explain(error)) from None
        if not (info.context or {}).get("allow_ignored"):
            faults += settings.would_ignore(given)
        if faults:
            raise refuse(faults)
        return settings

    @model_serializer(mode="wrap")
    def _keep_what_applies(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        ignored = self.ignored()
        return {
            key: value
            for key, value in serialize(self).items()
            if key not in ignored and value is not None
        }


def plain_or_mapping(value: Any) -> str:
    """Tells apart the branches of a key that takes a word or a section."""
    return "<mapping>" if isinstance(value, Mapping | Settings) else "<plain>"
