"""Roofshare simulates jobs that share a GPU.

import roofshare
print(roofshare.compare(roofshare.EXAMPLES / "serving.yaml"))
"""

import pathlib

from ._engine import Note, core
from .commands import advise, compare, conform, grade, inspect, load, run, search, sweep, tune
from .policy import KernelOrder, Orders, Partition, Policy, Preemption, Setup, TenantOrder, View
from .results import Advice, Comparison, Conformance, Grade, Inspection, Record, Result, Search, Table, Tuning
from .scenario import Scenario
from .sweeps import Sweep, read_sweep

__version__ = core.version
InputError = core.InputError
PolicyError = core.PolicyError
EXAMPLES = pathlib.Path(__file__).parent / "examples"

__all__ = [
    "EXAMPLES",
    "Advice",
    "Comparison",
    "Conformance",
    "Grade",
    "InputError",
    "Inspection",
    "KernelOrder",
    "Note",
    "Orders",
    "Partition",
    "Policy",
    "PolicyError",
    "Preemption",
    "Record",
    "Result",
    "Scenario",
    "Search",
    "Setup",
    "Sweep",
    "Table",
    "TenantOrder",
    "Tuning",
    "View",
    "advise",
    "compare",
    "conform",
    "grade",
    "inspect",
    "load",
    "read_sweep",
    "run",
    "search",
    "sweep",
    "tune",
]
