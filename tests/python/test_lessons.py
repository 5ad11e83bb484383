"""Are the numbers in each lesson's answer those that its scenario gives?"""

import itertools
import re

import pytest
import yaml
from conftest import json_of

import roofshare

UNITS = {"": 1, "ms": 1e-3, "%": 1e-2}


def test_there_are_eight_lessons_that_open_by_name():
    names = [it["name"] for it in json_of("lesson")["lessons"]]
    assert len(names) == 8
    assert roofshare.run(f"lesson/{names[1]}") == roofshare.run("lesson/2")


@pytest.mark.parametrize("number", range(1, 9))
def test_the_answer_holds(number):
    lesson = json_of("lesson", number)
    assert "## Predict" in lesson["question"]
    assert "## Turn the knob" in lesson["question"]
    assert len(lesson["scenario"].splitlines()) <= 12
    rows = re.findall(r"^\|(?: `(.*?)`)? \| `(.*?)` \| (.*?) \|$", lesson["answer"], re.M)
    assert len(rows) == lesson["answer"].count("\n|") - 2 >= 4
    assert set(re.findall(r"\*\*(.*?)\*\*", lesson["answer"])) <= {claim for _, _, claim in rows}
    for options, field, claim in rows:
        about, digits, decimals, unit = re.fullmatch(r"(about )?(\d+(?:\.(\d+))?) ?(.*)", claim).groups()
        value = roofshare.Record(json_of("run", f"lesson/{number}", *options.split()))[field] / UNITS[unit]
        # A rounded figure may be off by half its last digit, and one from theory by the noise of 10,000 requests.
        tolerance = {"rel": 0.15} if about else {"abs": 0.5 * 10 ** -len(decimals) if decimals else 1e-6}
        assert value == pytest.approx(float(digits), **tolerance), (options, field)


def test_the_grade_is_against_a_schedule_at_least_as_good_as_any_order():
    samples = re.findall(r"```python\n(.*?)```", "".join(map(json_of("lesson", 8).get, ("question", "answer"))), re.S)
    scope = {}
    exec(
        "\n".join(samples).replace("print(roofshare.grade(ShortestFirst))", "graded = roofshare.grade(ShortestFirst)"),
        scope,
    )
    graded, unchanged = scope["graded"], roofshare.grade(scope["Mine"], workloads=5)
    assert unchanged.grade < sum(it.score for it in graded.workloads[:5]) / 5
    assert 0.5 < graded.grade < 0.95

    for workload in graded.workloads[:3]:
        scenario = yaml.safe_load(workload.scenario)
        assert workload.antt == roofshare.run(scenario, policy="shortest-first").antt
        orders = itertools.permutations(scenario["tenants"])
        assert workload.best_antt <= min(roofshare.run(scenario | {"tenants": order}).antt for order in orders) + 1e-9
