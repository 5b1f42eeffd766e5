"""Very large exact searches in combinatorial game theory, on a laptop or a cluster.

    store = nimgrid.Store("hunt-store")
    job = store.run("periods", max_move="1..30")
    job.table("records")
    print(nimgrid.solve("chomp", "24,13,13"))

A search takes the flags of `nimgrid run SEARCH --help` as keyword arguments.
"""

from ._native import VERSION as __version__
from ._native import citation as cite
from .errors import (
    BadInputError,
    FailedError,
    NimgridError,
    PartialWarning,
    UnreachableError,
    VerificationError,
)
from .job import Job, Status
from .results import Explanation, Plot, Verification
from .store import Store, solve

__all__ = [
    "BadInputError",
    "Explanation",
    "FailedError",
    "Job",
    "NimgridError",
    "PartialWarning",
    "Plot",
    "Status",
    "Store",
    "UnreachableError",
    "Verification",
    "VerificationError",
    "__version__",
    "cite",
    "solve",
]
