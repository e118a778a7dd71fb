"""What all kinds of plugin have in common."""

from typing import ClassVar

from grnflow.recipe.settings import Settings


class Plugin(Settings):
    """Something registered by name. Its fields are its parameters in a recipe."""

    kind: ClassVar[str]
    name: ClassVar[str]
    citation: ClassVar[str] = ""

    @classmethod
    def headline(cls) -> str:
        """The first line of the docstring."""
        return (cls.__doc__ or "").strip().partition("\n")[0]

    @classmethod
    def traits(cls) -> list[str]:
        """The yes-or-no class variables that are true, such as `symmetric`."""
        return sorted(name for name in cls.__class_vars__ if getattr(cls, name, None) is True)
