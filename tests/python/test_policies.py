"""Does a policy in Python do what one in C++ would, and is a faulty one told so?"""

import copy
import math
import os
import pickle
import random
import runpy
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from conftest import command, two_tenants

import roofshare
from roofshare import Partition, Policy, PolicyError

TUTORIAL = roofshare.EXAMPLES / "tutorial"


def policy_that(start=lambda orders: None, decide=None):
    methods = {"name": "trial", "start": lambda self, scenario, orders: start(orders)}
    if decide:
        methods["decide"] = lambda self, view, orders: decide(view, orders)
    return type("Trial", (Policy,), methods)


def figures(result):
    return result.to_dict() | {"policy": None}


def test_the_tutorials_policy_gives_each_tenant_half_and_conforms():
    least_served = runpy.run_path(TUTORIAL / "least_served.py")["LeastServed"]
    assert [it.slowdown for it in roofshare.run(TUTORIAL / "turns.yaml", policy=least_served).tenants] == pytest.approx(
        [2, 2], rel=2e-3
    )
    assert roofshare.conform(least_served).results[0].passed == 200
    environment = os.environ | {"ROOFSHARE_POLICIES": str(TUTORIAL / "least_served.py")}
    assert "fairness 1.00" in command("run", TUTORIAL / "turns.yaml", "--policy=least-served", env=environment).stdout


@pytest.mark.parametrize("technique", ["drain", "switch", "dual-kernel"])
def test_edf_in_python_equals_the_built_in_one(technique):
    class Edf(Policy, name="my-edf"):
        preemptive = True

        def start(self, scenario, orders):
            self.tenants = scenario.tenants
            orders.wake.kernels = False

        def decide(self, view, orders):
            for number, tenant in enumerate(view.tenants):
                for order in orders.kernels_of(number) if tenant.is_new else []:
                    order.rank = round(min(1e9, tenant.arrival + self.tenants[number].deadline), 12)

    scenario = roofshare.load(roofshare.EXAMPLES / "deadlines.yaml")
    ours, theirs = (scenario.run(policy=f"{name}:preemption={technique}") for name in ("my-edf", "edf"))
    assert theirs.preemptions["count"] > 0
    assert figures(ours) == figures(theirs)


def test_the_view_and_the_parameters_hold_the_worked_values():
    seen = []

    class Spy(Policy, name="spy"):
        parameters = {"tick": "1ms", "part": "50%", "weight": 2, "mode": ["calm", "wild"]}

        def start(self, scenario, orders):
            seen.append(scenario)
            orders.wake.requests = orders.wake.kernels = False
            orders.timer = scenario.parameters["tick"]
            orders.restart_counters(1)

        def decide(self, view, orders):
            seen.append(view)

    scenario = two_tenants(seed=7, policy={"name": "spy", "tick": "1.5ms", "weight": -0.5})
    scenario["tenants"][0] |= {"priority": 3, "share": "25%", "deadline": "9ms", "memory": "1MB"}
    scenario["tenants"][1]["kernels"] = [
        {"blocks": 5, "threads": 64, "registers": 40, "shared_memory": 512, "flops": 1e9}
    ]
    roofshare.run(scenario)
    setup, view = seen
    assert setup.parameters == {"tick": 1.5e-3, "part": 0.5, "weight": -0.5, "mode": "calm"}
    assert (setup.seed, setup.device.name, setup.device.sms, setup.device.peak.dram) == (7, "toy", 4, 400e9)
    assert setup.device[4:] == (2048, 32, 65536, 65536)
    assert setup.tenants[0] == ("a", 3, 9e-3, 0.25, None, False, 1e6, range(1))
    # Half of the second of three waves is done, and b is waiting.
    a, b = view.kernels
    assert view.now == 1.5e-3
    assert (a.stream, a.unplaced, a.resident, a.started, a.blocks_done) == (0, 8, 8, True, pytest.approx(12))
    assert (b.tenant, b.unplaced, b.resident, b.started, b.sequence) == (1, 5, 0, False, 1)
    assert (b.kernel.blocks, b.kernel.threads, b.kernel.registers, b.kernel.shared_memory) == (5, 64, 40, 512)
    assert (a.kernel.blocks_per_sm, a.kernel.time_alone, b.kernel.block_work.fp32) == pytest.approx((2, 3e-3, 2e8))
    assert view.tenants[0][:6] == (0, True, True, False, 0, pytest.approx(3e-3))
    assert [(it.blocks, it.sm_time) for it in view.counters[0]] == [
        pytest.approx((3, 1.5e-3)),
        pytest.approx((9, 4.5e-3)),
    ]


def test_sms_limits_and_partitions_take_effect():
    def finishes(start):
        return [it.finish_s * 1e3 for it in roofshare.run(two_tenants(), policy=policy_that(start)).tenants]

    def split(orders):
        orders.kernels[0].sms, orders.kernels[1].sms = range(3), {3}

    def one_each(orders):
        orders.kernels[0].limit, orders.kernels[1].limits_by_sm = 1, [1, 1, 0, 0]

    def halves(orders):
        orders.partitions = [Partition(2, 0.5), Partition(2, 0.5)]
        orders.tenants[1].partition = 1

    assert finishes(split) == pytest.approx([24 / 6, 8 / 2])
    assert finishes(one_each) == pytest.approx([24 / 4, 8 / 2])
    assert finishes(halves) == pytest.approx([24 / 4, 8 / 4])


class BespokeError(Exception):
    pass


@pytest.mark.parametrize(
    "call",
    [
        lambda policy: roofshare.run(two_tenants(), policy=policy),
        lambda policy: roofshare.compare(two_tenants(), ["serial", policy]),
        lambda policy: roofshare.sweep(two_tenants(), {"seed": range(9)}, policy=policy, jobs=2),
        lambda policy: roofshare.search(two_tenants(), {"seed": range(9)}, policy=policy, jobs=2),
        roofshare.conform,
    ],
)
def test_an_exception_reaches_the_caller_and_leaves_the_engine_usable(call):
    def fail(view, orders):
        if view.now > 0:
            raise BespokeError(42)

    with pytest.raises(BespokeError) as error:
        call(policy_that(decide=fail))
    assert (error.value.args, error.traceback[-1].name) == ((42,), "fail")
    assert roofshare.run(two_tenants()).makespan_s == pytest.approx(4e-3)


def test_a_policy_may_refuse_a_device():
    def refuse(orders):
        raise roofshare.InputError("too small")

    assert (
        roofshare.compare(two_tenants(), ["serial", policy_that(refuse)]).skipped[0].reason == "trial on toy: too small"
    )


def assign(path, value):
    return lambda orders: exec(f"orders.{path} = value", {"orders": orders, "value": value})


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("tenants[1].admitted", False, "at 0.003 s, starves 'b': its request is never admitted"),
        ("kernels[1].sms", [], "starves 'b': its kernel is given no SM"),
        ("kernels[1].limit", 0, "starves 'b': its kernel has a limit of 0"),
        ("partitions[0].switched_in", False, "starves 'a': its partition is never switched in"),
        ("partitions", [Partition(3, 0.5)] * 2, "oversubscribes toy.* take 6 of its 4 SMs"),
        ("partitions", [Partition(2)] * 2, "oversubscribes toy.* 200% of its memory"),
        ("partitions", [Partition(5)], "a partition of 5 SMs"),
        ("partitions", [], "makes 0 partitions"),
        ("kernels[0].sms", range(5), "oversubscribes: it gives out SM 4, and there are SMs 0 to 3"),
        ("kernels[0].sms", 2, "takes the SMs' numbers"),
        ("kernels[0].sms", [True] * 4, "no mask"),
        ("kernels[0].rank", math.nan, "a rank that is not a number"),
        ("kernels[0].rank", "high", "'high' for 'rank', which takes a number"),
        ("kernels[0].limit", 1.5, "takes whole numbers"),
        ("kernels[0].limit", -1, "a limit below 0"),
        ("kernels[0].placement", "sprad", "did you mean 'spread'"),
        ("kernels", [], "changes the number of orders"),
        ("tenants[0].partition", 1, "partition 1, which does not exist"),
        ("timer", math.nan, "a timer that is not a number"),
    ],
)
def test_a_faulty_order_is_named(path, value, message):
    with pytest.raises(PolicyError, match="policy 'trial'.*" + message):
        roofshare.run(two_tenants(), policy=policy_that(assign(path, value)))


def test_a_policy_cannot_hang_the_engine_or_move_what_is_fixed():
    def tick(view, orders):
        orders.timer = view.now + 1e-3

    for start, decide, message in [
        (assign("tenants[1].admitted", False), tick, "starves 'b'"),
        (assign("timer", 0), lambda view, orders: assign("timer", 1e-3)(orders), "a date, and not a delay"),
        (assign("timer", 0), lambda view, orders: assign("partitions[0].sms", 2)(orders), "what is fixed"),
    ]:
        with pytest.raises(PolicyError, match=message):
            roofshare.run(two_tenants(), policy=policy_that(start, decide))


def test_starving_behind_a_closed_tenant_is_noted_and_does_not_conform():
    def first_only(view, orders):
        for order in orders.tenants[1:]:
            order.admitted = view.tenants[0].finished

    policy = policy_that(decide=first_only)
    with pytest.warns(roofshare.Note, match="'b' would starve for ever"):
        roofshare.run(two_tenants(), policy=policy, set={"tenants.a.arrivals": "closed"})
    with pytest.raises(PolicyError, match=r"seed \d+, with '0' \(closed\).*starves"):
        roofshare.conform(policy)


def test_state_kept_between_runs_does_not_conform():
    draws = random.Random(1)
    with pytest.raises(PolicyError, match="a second run ends otherwise"):
        roofshare.conform(policy_that(lambda orders: assign("kernels[0].limit", draws.randint(1, 3))(orders)))


@pytest.mark.parametrize("mode", ["plain", "coarse", "fine", "swaps", "switch", "dual-kernel"])
def test_any_legal_orders_keep_within_the_hardware(mode):
    class Erratic(Policy, name="erratic"):
        def start(self, scenario, orders):
            self.seed, self.sms = scenario.seed, scenario.device.sms
            if scenario.seed % 2 and len(scenario.tenants) > 1:
                self.sms //= 2
                orders.partitions = [Partition(self.sms, 0.5), Partition(self.sms, 0.25)]
                orders.tenants[1].partition = 1
            orders.unit_cap = mode if mode in ("coarse", "fine") else "none"
            orders.swaps_excess = mode == "swaps"
            orders.preemption = roofshare.Preemption(mode, 15e-6) if mode in ("switch", "dual-kernel") else None

        def decide(self, view, orders):
            epoch = math.floor(view.now / 211e-6 + 1e-9)
            draw = random.Random(f"{self.seed} {epoch}")
            for order in orders.kernels:
                order.rank, order.limit = draw.randint(0, 2), draw.choice([0, 1, 3, None, None])
                order.sms = draw.sample(range(self.sms), draw.randint(1, self.sms))
                order.placement = draw.choice(["spread", "pack"])
            for partition in orders.partitions:
                partition.switched_in = draw.random() < 0.8
            orders.timer = (epoch + 1) * 211e-6

    assert roofshare.conform(Erratic, scenarios=40).conforms


def test_names_and_parameters_are_checked():
    for name, parameters, message in [
        ("mps", {}, "built in"),
        ("My Policy", {}, "small letters"),
        ("mine", {"quantum": 3}, "'quantum' is a time under timeslice"),
        ("mine", {"wait": "soon"}, "wait: a parameter is"),
    ]:
        with pytest.raises(roofshare.InputError, match=message):
            type("Mine", (Policy,), {"name": name, "parameters": parameters})


def test_a_run_inside_a_policy_is_refused():
    scenario = roofshare.load(two_tenants())
    for inner in scenario.run, lambda: roofshare.run(two_tenants()):
        with pytest.raises(RuntimeError, match="cannot start inside another"):
            scenario.run(policy=policy_that(decide=lambda view, orders, inner=inner: inner()))
    assert scenario.run().makespan_s == pytest.approx(4e-3)


def test_a_pickled_scenario_brings_its_policy_to_another_process():
    data = pickle.dumps(roofshare.load(two_tenants(), policy=policy_that(assign("kernels[1].rank", -1))))
    script = "import pickle, sys; print(round(pickle.load(sys.stdin.buffer).run().tenants['b'].finish_s, 9))"
    assert subprocess.run([sys.executable, "-c", script], input=data, capture_output=True).stdout == b"0.001\n"


FAVOURITE = 0


def favouring():
    class Favour(Policy, name="favour"):
        def start(self, scenario, orders):
            orders.kernels[FAVOURITE].rank = -1

    return Favour


def end_of_b(scenario):
    return round(scenario.run().tenants["b"].finish_s * 1e3, 6)


def test_an_edited_policy_neither_resumes_old_rows_nor_lingers_in_a_worker(monkeypatch):
    policy = favouring()
    scenario = roofshare.load(two_tenants(), policy=policy)
    with ProcessPoolExecutor(1) as pool:
        roofshare.sweep(scenario, {"seed": [1, 2]}, output="rows.csv", executor=pool)
        roofshare.sweep(scenario, {"seed": [1, 2]}, output="rows.csv", resume=True)
        assert pool.submit(end_of_b, copy.copy(scenario)).result() == 4
        monkeypatch.setitem(globals(), "FAVOURITE", 1)
        assert end_of_b(scenario) == pool.submit(end_of_b, scenario).result() == 1
    with pytest.raises(roofshare.InputError, match="differs in the code of the policy"):
        roofshare.sweep(scenario, {"seed": [1, 2]}, output="rows.csv", resume=True)


def test_slips_that_would_do_nothing_are_refused():
    def generator(self, view, orders):
        yield

    for members, message in [
        ({"deside": lambda self, view, orders: None}, "did you mean 'decide'"),
        ({"decide": generator}, "no yield"),
        ({"tenant_keys": "priority"}, "is a list"),
    ]:
        with pytest.raises(roofshare.InputError, match=message):
            type("Mine", (Policy,), {"name": "slip"} | members)
    with pytest.raises(PolicyError, match="in place"):
        roofshare.run(two_tenants(), policy=policy_that(decide=lambda view, orders: orders))


def test_a_policys_revision_is_the_same_in_every_process():
    Path("mine.py").write_text("""
import math, roofshare
KINDS = {"a", "b", "c"}
class Mine(roofshare.Policy, name="mine"):
    def start(self, scenario, orders):
        orders.kernels[0].rank = math.sqrt(len(KINDS))
""")
    for shard in 1, 2:
        environment = os.environ | {"ROOFSHARE_POLICIES": "mine.py", "PYTHONHASHSEED": str(shard)}
        sweep = ["sweep", "lesson/8", "--policy=mine", f"--shard={shard}/2", "-o", f"{shard}.csv"]
        assert command(*sweep, env=environment).stderr == ""
    assert command("merge", "1.csv", "2.csv", "-o", "all.csv").stderr == ""
    assert list(roofshare.read_sweep("all.csv").record["policy_revisions"]) == ["mine"]
