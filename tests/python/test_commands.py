"""Do the functions give what the command does, in a form that Python's tools take?"""

import json
import os
import pickle
import re
import shutil
import subprocess
from pathlib import Path

import numpy
import pandas
import pytest
from conftest import ROOT, command, json_of, two_tenants, waves

import roofshare
from roofshare._engine import package_of

SERVING = roofshare.EXAMPLES / "serving.yaml"
SHORT = {"duration": "100ms"}
CALLS = [
    (lambda: roofshare.run(SERVING, policy="mps", set=SHORT), ["run", SERVING, "--policy=mps", "--set=duration=100ms"]),
    (
        lambda: roofshare.compare(["gemm", "parboil/lbm"], ["mps", "timeslice:quantum=1ms"], device="l4"),
        ["compare", "gemm", "parboil/lbm", "--policies=mps,timeslice:quantum=1ms", "--device=l4"],
    ),
    (
        lambda: roofshare.search(SERVING, {"device.sms": "20:108"}, minimize="device.sms", evaluations=30, set=SHORT),
        [
            "search",
            SERVING,
            "--vary=device.sms=20:108",
            "--minimize=device.sms",
            "--evaluations=30",
            "--set=duration=100ms",
        ],
    ),
    (
        lambda: roofshare.advise(["gemm", "stencil"], device="l4", effort=0.05),
        ["advise", "gemm", "stencil", "--device=l4", "--effort=0.05"],
    ),
    (lambda: roofshare.inspect("rodinia/lud", device="v100"), ["inspect", "rodinia/lud", "--device=v100"]),
    (
        lambda: roofshare.tune(device="a100", global_size=(512, 512), access=[(1, 512)], registers=64),
        ["tune", "--device=a100", "--global=512x512", "--access=1x512", "--registers=64"],
    ),
    (
        lambda: roofshare.tune(roofshare.EXAMPLES / "company.yaml", tenant="batch", set=SHORT),
        ["tune", roofshare.EXAMPLES / "company.yaml", "--tenant=batch", "--set=duration=100ms"],
    ),
    (lambda: roofshare.conform("edf", scenarios=3), ["conform", "edf", "--scenarios=3"]),
]


@pytest.mark.parametrize(("call", "arguments"), CALLS, ids=[arguments[0] for _, arguments in CALLS])
def test_each_function_answers_as_its_command_does_and_pickles(call, arguments):
    expected, table = json_of(*arguments), command(*arguments).stdout
    for answer in call(), pickle.loads(pickle.dumps(call())):
        assert answer.to_dict() == expected
        assert str(answer) == table.rstrip()
        assert len(answer.to_pandas()) > 0
    kind = type(answer)
    assert set(kind.__annotations__) <= set(expected), "a field is declared that the command does not give"


def test_every_figure_of_a_fresh_result_equals_the_json():
    def check(record, plain):
        for key, value in plain.items():
            if isinstance(value, dict):
                check(record[key], value)
            elif key != "tenants":
                assert (record[key], type(record[key])) == (value, type(value))

    result = roofshare.run(SERVING, policy="edf", set=SHORT)
    plain = json.loads(json.dumps(result.to_dict()))
    check(result, plain)
    for tenant, its in zip(result.tenants, plain["tenants"], strict=True):
        check(tenant, its)


def test_a_dict_gives_the_worked_answer_by_attribute_key_and_path():
    # b waits for a's three waves, and ends at 4 ms.
    result = roofshare.run(two_tenants())
    assert result.makespan_s == pytest.approx(4e-3)
    assert result.stp == pytest.approx(1 + 1 / 4)
    assert result.tenants["b"].latency_s.p99 == result.tenants[1]["latency_s.p99"] == pytest.approx(4e-3)
    assert result["tenants.b.waiting_behind_s.a"] == pytest.approx(3e-3)
    assert list(result.to_pandas()["slowdown"]) == pytest.approx([1, 4])
    with pytest.raises(AttributeError, match="no field 'spt'.*stp"):
        _ = result.spt


def test_numpy_values_paths_and_odd_names_are_taken():
    name = "<b>é 1.5 \N{ROCKET}\"'"
    Path("toy.yaml").write_text("base: toy")
    result = roofshare.run(
        {"device": Path("toy.yaml"), "tenants": ({"name": name, "kernels": [waves(numpy.int64(2))]},)}
    )
    assert result[f"tenants.{name}.solo_s"] == pytest.approx(2e-3)
    for page in result._repr_html_(), result.tenants._repr_html_():
        assert "&lt;b&gt;é" in page
        assert "<b>" not in page


def test_a_file_name_need_not_be_utf8():
    name = os.fsdecode(b"caf\xe9.yaml")
    Path(name).write_text(json.dumps(two_tenants()))
    assert roofshare.run(name).launches == 2


def test_bad_input_has_the_commands_message():
    Path("bad.yaml").write_text("device: toy\ntenants:\n  - {kernles: []}\n")
    for source, settings in ("bad.yaml", {}), ("absent.yaml", {}), (SERVING, {"tenants.chat.share": 0.5}):
        with pytest.raises(roofshare.InputError) as error:
            roofshare.run(source, set=settings)
        done = command("run", source, *(f"--set={key}={value}" for key, value in settings.items()))
        assert (done.returncode, done.stderr) == (2, f"roofshare: {error.value}\n")


def test_a_fault_in_a_dict_is_placed():
    scenario = two_tenants()
    scenario["tenants"][1]["kernels"][0]["threads"] = 0
    with pytest.raises(roofshare.InputError, match=r"^tenants\[1\]\.kernels\[0\]: threads: '0' is out of range"):
        roofshare.run(scenario)


def test_notes_are_warnings_at_the_callers_line(study):
    with pytest.warns(roofshare.Note, match="does not name its GPU") as notes:
        roofshare.run("study/short.csv", device="a100")
    assert notes[0].filename == __file__


def test_overrides_hold_for_one_run_and_need_no_files(study):
    expected = [json_of("run", study, f"--set=tenants.batch.share={cap}%") for cap in (20, 70)]
    plain = json_of("run", study)
    scenario = roofshare.load(study)
    for file in Path("study").glob("*.*"):
        file.unlink()
    results = [scenario.run({"tenants.batch.share": f"{cap}%"}) for cap in (20, 70)]
    assert expected[0] != expected[1]
    assert results == expected
    with pytest.raises(roofshare.InputError, match="would have no effect"):
        scenario.run({"tenants.batch.share": "20%"}, policy="serial")
    assert scenario.run() == plain
    with pytest.raises(roofshare.InputError, match="load it again"):
        roofshare.compare(scenario)


def test_a_scenario_pickles_with_its_files(study):
    scenario = roofshare.load(study, set={"tenants.batch.share": "40%"})
    expected = scenario.run({"device.sms": 50}), roofshare.compare(scenario)
    os.chdir("study")
    assert roofshare.compare(scenario) == expected[1]
    data = pickle.dumps(scenario)
    os.chdir("..")
    shutil.rmtree("study")
    copy = pickle.loads(pickle.dumps(pickle.loads(data)))
    assert (copy.run({"device.sms": 50}), roofshare.compare(copy)) == expected


@pytest.mark.parametrize("output", [None, "rows.csv", "rows.sqlite"])
def test_a_sweeps_rows_are_typed_alike_from_every_store(output):
    scenario = two_tenants(policy="spatial")
    scenario["tenants"][0] |= {"name": "=a", "target": {"max": "7ms"}}
    scenario["sweep"] = {"vary": {"tenants.0.sms": "1:4:1", "tenants.b.requests": [1]}}
    rows = roofshare.sweep(scenario, output=output)
    # Its 24 blocks take 12, 6 and 4 waves on 1, 2 and 3 SMs. With all 4, none is left for b.
    assert [row["tenants.0.sms"] for row in rows] == [1, 2, 3, 4]
    assert [row["tenants.=a.finish_s"] for row in rows] == pytest.approx([12e-3, 6e-3, 4e-3, None])
    assert [repr(row["tenants.=a.target_met"]) for row in rows] == ["False", "True", "True", "None"]
    assert [row.status == "ok" for row in rows] == [True, True, True, False]
    assert rows[3]["tenants.b.requests (set)"] == 1
    frame = rows.to_pandas()
    assert frame.astype(object).where(pandas.notna(frame), None).to_dict("records") == [dict(row) for row in rows]
    assert pickle.loads(pickle.dumps(rows)) == rows
    assert rows[1].tenants["=a"].target_met
    assert list(~frame["tenants.=a.target_met"][:3]) == [True, False, False]
    assert "4 rows" in rows._repr_html_()


def test_a_sweep_writes_the_commands_bytes_and_notices_if_they_change():
    rows = roofshare.sweep(SERVING, {"seed": numpy.arange(3), "policy": ["mps", "mig"]}, set=SHORT, output="python.csv")
    json_of("sweep", SERVING, "--vary=seed=0,1,2", "--vary=policy=mps,mig", "--set=duration=100ms", "-o", "cli.csv")
    assert Path("python.csv").read_bytes() == Path("cli.csv").read_bytes()
    assert roofshare.read_sweep("cli.csv") == rows
    Path("cli.csv").write_text(Path("cli.csv").read_text().replace("true", "TRUE") + "\n", newline="\r")
    assert roofshare.read_sweep("cli.csv") == rows
    Path("cli.csv").write_text(Path("cli.csv").read_text().replace(",ok,", ",ok,N/A"))
    with pytest.raises(roofshare.InputError, match="cli.csv:2: a figure"):
        list(roofshare.read_sweep("cli.csv"))
    Path("cli.csv").write_text(Path("cli.csv").read_text().replace("stp,antt", "antt,stp"))
    with pytest.raises(roofshare.InputError, match="its header"):
        roofshare.read_sweep("cli.csv")
    roofshare.sweep(SERVING, {"seed": 9}, set=SHORT, output="python.csv", force=True)
    with pytest.raises(roofshare.InputError, match="has changed"):
        rows.to_pandas()


def test_the_stored_sweep_of_format_1_opens():
    json_of("merge", *(ROOT / "tests/formats").glob("sweep_1_shard_?.csv"), "-o", "old.csv")
    rows = roofshare.read_sweep("old.csv")
    assert len(rows.to_pandas()) == len(list(rows)) == Path("old.csv").read_text().count("\n") - 1
    with pytest.raises(roofshare.InputError, match="it is a shard"):
        roofshare.read_sweep(ROOT / "tests/formats/sweep_1_shard_1.csv")


def test_tune_times_a_function():
    tried = []

    def launch(x):
        tried.append(x)
        return None if x > 512 else 1e-3 + abs(x - 192) * 1e-6

    tuning = roofshare.tune(function=launch, budget="100%")
    assert (tuning.best.x, tuning.best.time_s) == (192, 1e-3)
    assert [trial.x for trial in tuning.trials] == tried
    assert roofshare.tune(function=lambda y, x: 1 + abs(x - 32) + abs(y - 4), budget="100%").best["x"] == 32
    with pytest.raises(ZeroDivisionError):
        roofshare.tune(function=lambda x, y: 1 / 0)


def test_a_missing_library_is_named_by_its_package():
    # dpkg knows which package each library that is loaded came from.
    library = next(Path(roofshare.__file__).parent.glob("libroofshare.so*"))
    core = next(library.parent.glob("_core*.so"))
    listing = subprocess.run(["objdump", "-p", library, core], capture_output=True, text=True, check=True).stdout
    needed = set(re.findall(r"NEEDED\s+(lib(?!roofshare|stdc|gcc|[mc]\.)\S+)", listing))
    assert len(needed) >= 7
    for name in needed:
        owner = subprocess.run(["dpkg", "-S", f"*/{name}"], capture_output=True, text=True, check=True).stdout
        assert package_of(name) == owner.split(":")[0]

    copy = Path(shutil.copytree(library.parent, "roofshare"), library.name)
    copy.write_bytes(copy.read_bytes().replace(b"libcsv.so.3", b"libcsv.so.9"))
    done = command("--version", env=os.environ | {"PYTHONPATH": "."})
    assert "sudo apt install libcsv9" in done.stderr
