"""The `compute` section of a recipe. Nothing in it changes the network."""

from typing import Annotated, Literal

from pydantic import ByteSize, Field, PositiveInt, ValidatorFunctionWrapHandler, WrapValidator

from grnflow.errors import UserError
from grnflow.recipe.settings import Settings
from grnflow.runtime.machine import available_cpus, available_memory

_WORKER_BYTES = 500_000_000


def _or_else(remedy: str) -> WrapValidator:
    def validate(value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValueError:
            raise ValueError(f"{value!r} is not allowed here. {remedy}") from None

    return WrapValidator(validate)


Workers = Annotated[
    Literal["auto"] | Annotated[PositiveInt, Field(le=4096)],
    _or_else("Give auto, or a number from 1 to 4096."),
]
Memory = Annotated[Literal["auto"] | ByteSize, _or_else("Give auto, or a size such as 8GB.")]


class Compute(Settings):
    """The machine's share that a run may use. Nothing here changes the network."""

    workers: Workers = "auto"
    """Tasks to run at once. `auto` follows the CPUs and memory that the job really has."""
    memory: Memory = "auto"
    """The memory budget, such as `8GB`. `auto` is the machine's, or the job's limit if lower."""
    backend: Literal["local", "dask"] = "local"
    """`dask` starts a local cluster, or uses the one that `--scheduler` names."""

    @property
    def memory_bytes(self) -> int:
        return available_memory() if self.memory == "auto" else int(self.memory)

    @property
    def worker_count(self) -> int:
        if self.workers != "auto":
            return self.workers
        return max(1, min(available_cpus(), self.memory_bytes // _WORKER_BYTES))

    def refuse_beyond_budget(self, needed: float, remedy: str) -> None:
        if needed > self.memory_bytes:
            raise UserError(
                f"This job needs about {needed / 1e9:.2g} GB of memory, and the budget is "
                f"{self.memory_bytes / 1e9:.2g} GB. {remedy}, or give the job more memory "
                "(compute.memory, such as 8GB)."
            )
