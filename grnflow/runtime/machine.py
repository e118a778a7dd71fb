"""What this machine, or this job's share of it, has to offer."""

import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")


def cache_folder() -> Path:
    """Where downloads, checkpoints and scratch files go: `$GRNFLOW_CACHE`, or the user's cache."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("GRNFLOW_CACHE") or user_cache_path("grnflow"))


def available_cpus() -> int:
    """The CPUs that affinity and cgroups leave to this process."""
    from joblib import cpu_count

    quotas = [
        *_cgroup_limits("", "cpu.max"),
        *_cgroup_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    return min([int(cpu_count()), *(math.ceil(quota / period) for quota, period in quotas)])


@cache
def available_memory() -> int:
    """The machine's memory in bytes, or the lowest cgroup limit above this process."""
    import psutil

    limits = [*_cgroup_limits("", "memory.max"), *_cgroup_limits("memory", "memory.limit_in_bytes")]
    return int(min([psutil.virtual_memory().total, *(limit for (limit,) in limits)]))


def _cgroup_limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each cgroup from this process's up that sets a limit.

    SLURM sets its limits on the job, above the step. Version 2 has one controller, with no name.
    """
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents) if controller in controllers.split(",") else ():
            files = [_CGROUPS / controller / level / name for name in names]
            if all(os.access(file, os.R_OK) for file in files):
                words = " ".join(file.read_text() for file in files).split()
                if words and all(map(str.isdigit, words)):  # no limit is `max` or -1
                    yield list(map(int, words))


def stays_in_memory(size: float, budget: int) -> bool:
    """Whether scores of this many bytes are held in memory, and not in a file in the cache."""
    return size <= budget / 8


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS serial: the workers share out the work, and results do not depend on them."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS, which numba also uses, must be loaded first)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
