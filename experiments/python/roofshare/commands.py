"""The commands as functions. A keyword is the option of that name, with underscores for dashes."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ._arguments import Path, Settings, assignments, each_of, joined, options, text_of
from ._engine import core, turn, warn_of
from .policy import Policy, refresh
from .results import Advice, Answer, Comparison, Conformance, Grade, Inspection, Result, Search, Tuning
from .scenario import DeviceChoice, PolicyChoice, Scenario, Source, opened, scenario_options
from .sweeps import Sweep

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Answer = TypeVar("_Answer", bound=Answer)
Words = str | Iterable[str] | None
Sides = str | int | Sequence[int] | None
_SIDES = ("x", "y", "z")
_GIVEN = ["--", "scenario"]  # The operand that a document stands in for.


def _call(
    kind: type[_Answer],
    arguments: list[str],
    document: core.Document | None = None,
    timer: Any = None,
    deal: Any = None,
) -> _Answer:
    with turn:
        data, text, notes = core.command(arguments, document, timer, deal)
    warn_of(notes)
    return kind(json.loads(data), text)


def _axes(vary: Settings | None, pair: Iterable[Words] | None) -> list[str]:
    pairs = each_of(pair)
    if pairs and all(isinstance(keys, str) and "," not in keys for keys in pairs):
        pairs = [pairs]
    return options(vary=assignments(vary or {}, joined), pair=[joined(keys) for keys in pairs])


def load(
    source: Source, *, device: DeviceChoice = None, policy: PolicyChoice = None, set: Settings | None = None
) -> Scenario:
    """Reads a scenario and its profiles once, to be run again and again. The arguments are those of `run`."""
    return Scenario(source, device=device, policy=policy, set=set)


def run(
    source: Source,
    *,
    report: Path | None = None,
    timeline: Path | None = None,
    window: Words = None,
    force: bool = False,
    device: DeviceChoice = None,
    policy: PolicyChoice = None,
    set: Settings | None = None,
) -> Result:
    """Simulates one schedule.

    `source` is a scenario file, a dict with the same keys, a loaded Scenario, or a list of profiles and workloads that
    each become a closed tenant. `set` changes keys by their paths, as in {"tenants.batch.share": "30%"}.
    `report` is a page of charts to write, and `timeline` a trace for Perfetto.
    """
    if pictures := options(report=report, timeline=timeline):
        pictures += options(window=joined(window), force=force)
        return _call(Result, ["run", *pictures, *scenario_options(device, policy, set), *_GIVEN], opened(source)[1])
    if isinstance(source, Scenario):
        return source.run(set, device=device, policy=policy)
    return load(source, device=device, policy=policy, set=set).run()


def compare(
    source: Source,
    policies: str | Iterable[PolicyChoice | object] | None = None,
    *,
    rank_by: str | None = None,
    report: Path | None = None,
    window: Words = None,
    force: bool = False,
    device: DeviceChoice = None,
    policy: PolicyChoice = None,
    set: Settings | None = None,
) -> Comparison:
    """Runs the same work under each of `policies`, or "all", and ranks them.

    By default it tries the ways of sharing that the device offers, and `policy` beside them.
    """
    given = options(policies=joined(policies), rank_by=rank_by, report=report, window=joined(window), force=force)
    given += scenario_options(device, policy, set)
    return _call(Comparison, ["compare", *given, *_GIVEN], opened(source)[1])


def sweep(
    source: Source,
    vary: Settings | None = None,
    *,
    pair: Iterable[Words] | None = None,
    random: int | None = None,
    latin: int | None = None,
    sample_seed: int | None = None,
    mixes: int | None = None,
    replications: int | None = None,
    fields: Words = None,
    output: Path | None = None,
    force: bool = False,
    resume: bool = False,
    jobs: int | None = None,
    executor: Executor | Any = None,
    report: Path | None = None,
    device: DeviceChoice = None,
    policy: PolicyChoice = None,
    set: Settings | None = None,
) -> Sweep:
    """Simulates a grid or a sample, and gives a row for each point.

    `vary` maps keys to lists, or to ranges such as "10%:100%:10%". With `output`, the rows go to that file, and an
    interrupted sweep goes on where it stopped; without, they are kept in memory.

    `executor` is any of `concurrent.futures`, or a Dask client. Files and Python policies go to its workers with the
    work, and `jobs` is then the number of tasks in flight, by default 256.
    """
    import tempfile

    if isinstance(executor, type):
        raise TypeError(f"give an instance, as in: with {executor.__name__}() as executor")
    refresh()
    recipe, document = opened(source)
    plan = options(
        random=random, latin=latin, sample_seed=sample_seed, mixes=mixes, replications=replications, fields=fields
    )
    plan += _axes(vary, pair) + scenario_options(device, policy, set)
    with tempfile.TemporaryDirectory(prefix="roofshare-") as folder:
        file = pathlib.Path(folder, "rows.csv") if output is None else pathlib.Path(output)
        given = options(report=report, output=file, force=force, resume=resume, jobs=jobs if executor is None else None)
        arguments = ["sweep", *plan, *given, *_GIVEN]
        dealer = None
        if executor is not None:
            from ._executor import USUAL_TASKS_IN_FLIGHT, Dealer

            if jobs is not None and jobs < 1:
                raise core.InputError("jobs must be at least 1")
            pool = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
            dealer = Dealer(pool, jobs or USUAL_TASKS_IN_FLIGHT, recipe, document, arguments)
        _call(Answer, arguments, document, deal=dealer)
        record = json.loads(pathlib.Path(f"{file}.json").read_bytes())
        return Sweep(record, file.read_bytes() if output is None else file.absolute())


def search(
    source: Source,
    vary: Settings | None = None,
    *,
    minimize: Words = None,
    maximize: Words = None,
    subject_to: Words = None,
    pair: Iterable[Words] | None = None,
    schedule: Words = None,
    worst_case: str | None = None,
    evaluations: int | str | None = None,
    search_seed: int | None = None,
    output: Path | None = None,
    force: bool = False,
    jobs: int | None = None,
    report: Path | None = None,
    device: DeviceChoice = None,
    policy: PolicyChoice = None,
    set: Settings | None = None,
) -> Search:
    """Finds the best design or schedule or, with several objectives, their Pareto front.

    `vary` is as for `sweep`, and also takes intervals such as "20:108". A constraint reads "fairness>=0.8".
    """
    given = options(minimize=minimize, maximize=maximize, subject_to=subject_to, schedule=schedule)
    given += options(report=report, worst_case=worst_case, evaluations=evaluations, search_seed=search_seed)
    given += options(output=output, force=force, jobs=jobs) + _axes(vary, pair) + scenario_options(device, policy, set)
    return _call(Search, ["search", *given, *_GIVEN], opened(source)[1])


def advise(
    source: Source,
    devices: str | Iterable[DeviceChoice] | None = None,
    *,
    effort: float | None = None,
    output: Path | None = None,
    force: bool = False,
    jobs: int | None = None,
    report: Path | None = None,
    device: DeviceChoice = None,
    set: Settings | None = None,
) -> Advice:
    """Finds the best legal way to share a real GPU, or each of `devices`, and the commands that set it up."""
    given = options(devices=joined(devices), effort=effort, report=report, output=output, force=force, jobs=jobs)
    return _call(Advice, ["advise", *given, *scenario_options(device, None, set), *_GIVEN], opened(source)[1])


def inspect(
    profile: Path,
    *,
    device: DeviceChoice = None,
    metrics: Path | None = None,
    gpu: int | str | None = None,
    range: str | Sequence[str] | None = None,
    iteration: int | str | None = None,
) -> Inspection:
    """Shows where the time of a profile, or of a bundled program, goes, and what holds each kernel back."""
    given = options(device=device, metrics=metrics, gpu=gpu, range=joined(range), iteration=iteration)
    return _call(Inspection, ["inspect", *given, "--", text_of(profile)])


def tune(
    source: Source | None = None,
    *,
    function: Callable[..., float | None] | None = None,
    command: str | None = None,
    candidates: Path | None = None,
    measured: Path | None = None,
    trials: int | None = None,
    budget: str | None = None,
    global_size: Sides = None,
    halo: Sides = None,
    access: Iterable[Sides] | None = None,
    where: Mapping[str, Any] | None = None,
    tenant: str | None = None,
    device: DeviceChoice = None,
    policy: PolicyChoice = None,
    set: Settings | None = None,
    **others: Any,
) -> Tuning:
    """Finds a kernel's best block shape: by the model, with a few trials, or in the company of a scenario's tenants.

    `function(x)`, `function(x, y)` or `function(x, y, z)` times a shape. It returns seconds, or None if it cannot
    run. `global_size` is `--global`, and `others` are the command's further options, such as `opencl` or `registers`.
    """
    timer = None
    if function is not None:
        from inspect import signature

        if command is not None or "timeout" in others:
            raise core.InputError("'function' goes with neither 'command' nor 'timeout'")
        wanted = [
            it.name for it in signature(function).parameters.values() if it.default is it.empty or it.name in _SIDES
        ]
        sides = len(wanted)
        if not 1 <= sides <= len(_SIDES):
            raise core.InputError("'function' must take x, or x and y, or x, y and z")
        command = " ".join(["function", "{x}", "{y}", "{z}"][: sides + 1])
        by_name = sorted(wanted) == list(_SIDES[:sides])

        def timer(*shape: int) -> float | None:
            seconds = (
                function(**dict(zip(_SIDES[:sides], shape, strict=False))) if by_name else function(*shape[:sides])
            )
            return None if seconds is None else float(seconds)

    given = options(command=command, candidates=candidates, measured=measured, trials=trials, budget=budget, **others)
    given += options(
        halo=joined(halo, "x"), access=[joined(it, "x") for it in each_of(access)], where=assignments(where or {})
    )
    given += options(**{"global": joined(global_size, "x")}, tenant=tenant) + scenario_options(device, policy, set)
    if source is None:
        return _call(Tuning, ["tune", *given], timer=timer)
    return _call(Tuning, ["tune", *given, *_GIVEN], opened(source)[1], timer)


def conform(policy: str | type[Policy], *, scenarios: int | None = None, seed: int | None = None) -> Conformance:
    """Holds a policy to the conformance suite, and raises a PolicyError that names the seeds where it fails."""
    return _call(Conformance, ["conform", *options(scenarios=scenarios, seed=seed), "--", text_of(policy)])


def grade(policy: str | type[Policy], *, seed: int | None = None, workloads: int | None = None) -> Grade:
    """Grades a policy's mean slowdown on seeded workloads, against the best schedules found. It goes with lesson 8."""
    return _call(Grade, ["grade", *options(seed=seed, workloads=workloads), "--", text_of(policy)])
