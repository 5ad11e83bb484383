"""Do the JSON Schema and the reader agree?"""

import copy

import jsonschema
import pytest
import yaml
from conftest import ROOT, json_of, two_tenants

import roofshare


@pytest.fixture(scope="module")
def validator():
    schema = json_of("schema")
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_every_scenario_in_the_repository_is_valid(validator):
    files = [file for folder in ("experiments", "tests/cases") for file in (ROOT / folder).rglob("*.yaml")]
    assert len(files) > 30
    for file in [file for file in files if not file.name.startswith("input-")]:
        assert [error.message for error in validator.iter_errors(yaml.safe_load(file.read_text()))] == [], file


def mappings(schema, place):
    """Each mapping that the schema describes, with a function that wraps one in a scenario."""
    for choice in schema.get("anyOf", [schema]):
        if "items" in choice:
            yield from mappings(choice["items"], lambda value, place=place: place([value]))
        if "properties" in choice:
            yield choice["properties"], place
            for key, inner in choice["properties"].items():
                yield from mappings(inner, lambda value, place=place, key=key: place({key: value}))


def test_each_mapping_refuses_an_unknown_key_and_describes_its_own(validator):
    found = list(mappings(validator.schema, lambda value: value))
    assert len(found) > 15
    for _, place in found:
        assert not validator.is_valid(place({"nonsense": 1}))
    assert all(
        "description" in key for key in validator.schema["properties"]["tenants"]["items"]["properties"].values()
    )


@pytest.mark.parametrize("section", ["scenario", "device", "tenant", "step"])
def test_whole_numbers_have_the_readers_bounds_and_times_need_units(validator, section):
    base = two_tenants(device={"base": "toy"})
    tenant = validator.schema["properties"]["tenants"]["items"]["properties"]
    keys, pick = {
        "scenario": (validator.schema["properties"], lambda it: it),
        "device": (validator.schema["properties"]["device"]["anyOf"][1]["properties"], lambda it: it["device"]),
        "tenant": (tenant, lambda it: it["tenants"][0]),
        "step": (tenant["kernels"]["items"]["properties"], lambda it: it["tenants"][0]["kernels"][0]),
    }[section]

    def verdicts(key, value):
        scenario = copy.deepcopy(base)
        pick(scenario)[key] = value
        try:
            roofshare.load(scenario)
        except roofshare.InputError:
            return validator.is_valid(scenario), False
        return validator.is_valid(scenario), True

    wholes = {key: it for key, it in keys.items() if "integer" in it.get("type", ())}
    assert wholes
    for key, it in wholes.items():
        for value, legal in (
            (it["minimum"] - 1, False),
            (it["minimum"], True),
            (it["maximum"], True),
            (it["maximum"] + 1, False),
        ):
            assert verdicts(key, value) == (legal, legal), (key, value)
    for key, it in keys.items():
        if it.get("title", "").startswith(("a time", "a share", "a rate")):
            assert verdicts(key, 5) == (False, False), key
