"""The context of a job: its workers or cluster, its progress and its checkpoints."""

import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from grnflow.contracts.plugin import Plugin
from grnflow.core.audit import Audit
from grnflow.outputs.folder import Destination
from grnflow.recipe.document import Document
from grnflow.recipe.lock import locked
from grnflow.runtime.checkpoints import Checkpoints
from grnflow.runtime.context import Context
from grnflow.runtime.progress import Progress
from grnflow.runtime.tasks import TaskRunner

_AFTER_INFERENCE = ("compute", "compare", "export", "report", "figures", "ranking_rows")


@contextmanager
def session(
    document: Document,
    audit: Audit,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Context]:
    """The context for a recipe or a benchmark. It writes nothing."""
    compute = document.compute
    runner = TaskRunner(compute.worker_count, compute.memory_bytes, progress=progress)
    with ExitStack() as stack:
        if scheduler or compute.backend == "dask":
            from grnflow.runtime.cluster import connect

            runner.cluster = stack.enter_context(connect(scheduler, runner.workers))
        if progress:
            stack.enter_context(progress.shown())
        yield Context(document.seed, audit, runner)


@contextmanager
def writing_session(
    document: Document,
    destination: Destination,
    audit: Audit,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Context, Path]]:
    """A context, and a draft of the document's result folder.

    Finished tasks stay saved until the draft has become the result.
    """
    folder = destination.folder
    with (
        destination.draft(audit) as draft,
        session(document, audit, scheduler, progress) as context,
    ):
        checkpoints = Checkpoints(folder, _fingerprint(document, folder), audit)
        context.runner.checkpoints = checkpoints
        yield context, draft
    checkpoints.discard()


def _fingerprint(document: Document, folder: Path) -> str:
    """All that a task's result depends on: the inputs, the settings and the code, plugins' too."""
    settings = {k: v for k, v in locked(document, folder).items() if k not in _AFTER_INFERENCE}
    modules = {__name__, *(type(plugin).__module__ for _, plugin in document.find(Plugin))}
    sources = {file for name in {name.split(".")[0] for name in modules} for file in _sources(name)}
    code = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources))))
    return json.dumps([settings, code.hexdigest()])


def _sources(package: str) -> list[Path]:
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        return [file for folder in folders for file in Path(folder).rglob("*.py")]
    return [Path(module.__file__)] if module.__file__ else []
