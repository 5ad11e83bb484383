"""Scheduling policies written in Python. Times are in seconds, and `math.inf` stands for never."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from ._engine import core, turn
from ._revision import revision_of

InputError = core.InputError

# The compiled module fills each NamedTuple by position.


class Resources(NamedTuple):
    """Operations up to `load_store`, and bytes from `sm_port` on."""

    issue: float
    fp32: float
    fp64: float
    integer: float
    special: float
    tensor: float
    load_store: float
    sm_port: float
    l2: float
    dram: float


class Device(NamedTuple):
    """`peak` is work a second, over all SMs. Sizes are in bytes."""

    name: str
    sms: int
    peak: Resources
    memory: float
    threads_per_sm: int
    blocks_per_sm: int
    registers_per_sm: int
    shared_memory_per_sm: int


class Tenant(NamedTuple):
    """A tenant's keys. `deadline` counts from a request's arrival, `share` is a fraction, and `streams` are its places
    in `View.kernels` and `Orders.kernels`."""

    name: str
    priority: int
    deadline: float
    share: float | None
    sms: int | None
    closed: bool
    memory: float
    streams: range


class Setup(NamedTuple):
    """The scenario, as a policy sees it. Seed any random draws with `seed`."""

    device: Device
    tenants: tuple[Tenant, ...]
    seed: int
    parameters: dict[str, Any]


class Kernel(NamedTuple):
    """`blocks_per_sm` is its occupancy, and `time_alone` its time on the whole device. `code` is equal for a tenant's
    kernels that have the same name and shape."""

    blocks: int
    blocks_per_sm: int
    threads: int
    registers: int
    shared_memory: int
    time_alone: float
    block_work: Resources
    code: int


class TenantView(NamedTuple):
    """`arrival`, `started` (admitted) and `kernel_time_left` (alone) are of the request at the head of its queue.
    `launches` and `work_done` are of all its kernels that have ended. `finished`: it will make no more requests."""

    arrival: float
    started: bool
    wants_gpu: bool
    finished: bool
    launches: int
    kernel_time_left: float
    work_done: Resources

    @property
    def is_new(self) -> bool:
        """A request has come up, and has not begun."""
        return self.arrival != math.inf and not self.started


class KernelView(NamedTuple):
    """The head of a stream. `kernel` is None unless one is ready or running. `unplaced` and `resident` count blocks.
    `sequence` is how many kernels became ready before it."""

    stream: int
    tenant: int
    kernel: Kernel | None
    unplaced: int
    resident: int
    started: bool
    blocks_done: float
    sequence: int


class Activity(NamedTuple):
    """What hardware counters see of one stream on some SMs. `sm_time` is with at least one block."""

    work: Resources
    blocks: float
    block_time: float
    sm_time: float


class View(NamedTuple):
    """What a policy may look at. After `Orders.restart_counters`, `counters[stream]` has each sampled SM, and last all
    the others together."""

    now: float
    tenants: tuple[TenantView, ...]
    kernels: tuple[KernelView, ...]
    counters: tuple[tuple[Activity, ...], ...]


@dataclass(slots=True)
class KernelOrder:
    """Holds for the kernel at the head of a stream, and for those that follow it there.

    Kernels queue by `rank`, lowest first, and then by when they became ready. Each SM serves the first that is allowed
    on it by `sms` (None for all) and is under its `limit` of blocks there. Nothing passes that kernel.
    """

    rank: float = 0
    sms: Collection[int] | None = None
    limit: int | None = None
    placement: Literal["spread", "pack", "next_in_turn", "same_until_full", "emptiest", "fullest"] = "spread"
    limits_by_sm: Sequence[int] = ()


@dataclass(slots=True)
class TenantOrder:
    """`admitted`: its next request may begin. `gains_by_waiting`: its turn is sure to come, so it never starves."""

    partition: int = 0
    admitted: bool = True
    gains_by_waiting: bool = False


@dataclass(slots=True)
class Partition:
    """SMs with their own part of L2 and DRAM. While it is switched out, its blocks stand still."""

    sms: int
    memory_share: float = 1
    switched_in: bool = True


@dataclass(slots=True)
class Preemption:
    """How a kernel that lacks room evicts those that it outranks."""

    technique: Literal["none", "drain", "switch", "flush", "chimera", "dual-kernel", "ideal"] = "drain"
    latency_bound: float = math.inf
    allocator: Literal["opposite-ends", "first-fit"] = "opposite-ends"


@dataclass(slots=True)
class Wake:
    """What has `decide` called, beside the timer: a request that comes up or ends, a kernel that becomes ready or ends,
    or a kernel's last block being placed."""

    requests: bool = True
    kernels: bool = True
    last_block: bool = False


@dataclass(slots=True)
class Orders:
    """Standing orders, which hold until they are changed.

    `timer` is a date at which to decide again, and is cleared when it fires. The sizes of the partitions, each tenant's
    partition, `preemption`, `unit_cap`, `swaps_excess` and `one_process` are fixed once `start` has returned.
    """

    kernels: list[KernelOrder]
    tenants: list[TenantOrder]
    partitions: list[Partition]
    wake: Wake
    preemption: Preemption | None
    timer: float = math.inf
    unit_cap: Literal["none", "coarse", "fine"] = "none"
    swaps_excess: bool = False
    one_process: bool = False
    memory_is_per_request: bool = False
    _streams: Sequence[range] = field(default=(), repr=False)
    _counters: int | None = field(default=None, repr=False)

    def kernels_of(self, tenant: int) -> list[KernelOrder]:
        """The orders of all that tenant's streams."""
        return [self.kernels[stream] for stream in self._streams[tenant]]

    def restart_counters(self, sampled_sms: int = 0) -> None:
        """Sets `View.counters` to zero, and has them count the lowest `sampled_sms` SMs one by one."""
        self._counters = sampled_sms

    def stop_counters(self) -> None:
        self._counters = -1


class Policy:
    """A way of sharing. `class Mine(Policy, name="mine")` makes the name known to scenarios and to every function.

    Each run makes a new instance, calls `start`, and then `decide` when `orders.wake` or `orders.timer` asks for it.
    """

    name: ClassVar[str]
    parameters: ClassVar[Mapping[str, str | float | Sequence[str]]] = {}
    """Each with its default: a time such as "2ms", a share such as "50%", a number, or the words to choose from."""
    preemptive: ClassVar[bool] = False
    """Whether it takes the parameters of preemption, and evicts the kernels that are outranked."""
    tenant_keys: ClassVar[Sequence[str]] = ("priority", "share", "sms")
    """Those of the three that it reads. Setting or varying another is refused."""

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name is not None:
            cls.name = name
        if "name" in vars(cls):
            register(cls)

    def start(self, scenario: Setup, orders: Orders) -> None:
        """Gives the first orders. Raise InputError if the device cannot be shared in this way."""

    def decide(self, view: View, orders: Orders) -> None:
        """Changes the orders. It may be called more often than it asked, and must then change nothing."""


registered: dict[str, type[Policy]] = {}
revisions: dict[str, str] = {}


def _check(policy: type[Policy], parameters: dict[str, Any]) -> None:
    """For the slips that would otherwise run, and do nothing."""
    from difflib import get_close_matches
    from inspect import iscoroutinefunction, isgeneratorfunction

    choices = [it for it in parameters.values() if isinstance(it, tuple)]
    for word in (policy.name, *parameters, *(word for words in choices for word in words or [""])):
        if not isinstance(word, str) or not re.fullmatch(r"[a-z0-9_-]+", word):
            raise InputError(f"a name or a choice is made of small letters, digits, - and _, and {word!r} is not")
    for name, usual in parameters.items():
        if name == "name" or isinstance(usual, bool) or isinstance(usual, str) and not re.match(r"[\d.]", usual):
            raise InputError(f"{name}: a parameter is a time, a share, a number or a list of words, and is not 'name'")
    if not set(policy.tenant_keys) <= set(Policy.tenant_keys):
        raise InputError(f"tenant_keys is a list of some of {', '.join(Policy.tenant_keys)}")
    for name in "start", "decide":
        method = getattr(policy, name)
        if isgeneratorfunction(method) or iscoroutinefunction(method):
            raise InputError(f"{name} would never run: it is to be a plain method, with no yield or async")
        own = [it.lower() for it, value in vars(policy).items() if callable(value)]
        if method is getattr(Policy, name) and (near := get_close_matches(name, own, 1, 0.8)):
            raise InputError(f"policy '{policy.name}' has a method '{near[0]}'; did you mean '{name}'?")


def register(policy: type[Policy], revision: str | None = None) -> None:
    """It replaces any of that name, as when a notebook's cell is run again."""
    parameters = {key: tuple(it) if isinstance(it, list) else it for key, it in policy.parameters.items()}
    _check(policy, parameters)
    summary = (policy.__doc__ or "").strip().partition("\n")[0]
    revision = revision or revision_of(policy)
    with turn:
        core.register_policy(policy.name, summary, parameters, policy.tenant_keys, bool(policy.preemptive), revision)
        registered[policy.name] = policy
        revisions[policy.name] = revision


def refresh() -> None:
    """Takes in what has changed since each class was defined, such as a global that it reads."""
    with turn:
        for name, policy in list(registered.items()):
            if revision_of(policy) != revisions[name]:
                register(policy)


def name_of(policy: type[Policy]) -> str:
    if "name" not in vars(policy):
        raise InputError(f'give the policy a name: class {policy.__name__}(roofshare.Policy, name="mine")')
    if registered.get(policy.name) is not policy:
        raise InputError(f"a later class has taken the name '{policy.name}'; give each policy its own")
    return policy.name


def _start(
    name: str, scenario: Setup, preemption: Preemption | None
) -> tuple[Callable[[View, Orders], None] | None, Orders]:
    """Called by the compiled module."""
    policy = registered[name]()
    for key, usual in policy.parameters.items():
        if isinstance(usual, int) and scenario.parameters.get(key, 0.5) % 1 == 0:
            scenario.parameters[key] = int(scenario.parameters[key])
    reacts = type(policy).decide is not Policy.decide
    orders = Orders(
        kernels=[KernelOrder() for tenant in scenario.tenants for _ in tenant.streams],
        tenants=[TenantOrder() for _ in scenario.tenants],
        partitions=[Partition(scenario.device.sms)],
        wake=Wake(reacts, reacts),
        preemption=preemption,
        _streams=[tenant.streams for tenant in scenario.tenants],
    )
    policy.start(scenario, orders)
    return policy.decide if reacts else None, orders
