"""What this machine, or this job's share of it, has to offer."""

import os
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

    return int(cpu_count())


@cache
def available_memory() -> int:
    """The machine's memory in bytes, or the lowest cgroup limit above this process."""
    import psutil

    return min([psutil.virtual_memory().total, *_cgroup_limits()])


def _cgroup_limits() -> list[int]:
    files = []
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for level in (group, *group.parents):  # SLURM sets the limit on the job, above the step
            files += [
                _CGROUPS / level / "memory.max",
                _CGROUPS / "memory" / level / "memory.limit_in_bytes",
            ]
    limits = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(limit) for limit in limits if limit.isdigit()]


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS serial: the workers share out the work, and results do not depend on them."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS, which numba also uses, must be loaded first)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
