"""Does each kind of report draw the JSON's values in a real browser?"""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import HOSTILE, assert_is_text, marks, point_at
from conftest import json_of, two_tenants

import roofshare

SERVING = [roofshare.EXAMPLES / "serving.yaml", "--set=duration=300ms"]
close = pytest.approx


def report_of(*arguments):
    return json_of(*arguments, "--report=report.html", "--force")


def run_picked(page):
    """The result of the command that the page shows."""
    line = page.locator("#command").text_content()
    return json.loads(subprocess.run(f"{line} --json", shell=True, capture_output=True, check=True).stdout)


def click(page, figure, mark):
    point_at(page, figure, *mark["pixel"])
    page.mouse.down()
    page.mouse.up()


def test_a_timeline_has_the_worked_schedule_tells_why_and_zooms(browse):
    report_of("run", "lesson/streams")
    page = browse("report.html")
    pieces = marks(page, "timeline", "pieces")
    lanes = [(it["role"], round(it["x"], 9), round(it["x2"], 9)) for it in pieces if it["role"] != "blocks"]
    assert sorted(lanes) == [("running", 0, 3e-3), ("running", 3e-3, 4e-3), ("waiting", 0.5e-3, 3e-3)]
    assert sum(it["role"] == "blocks" for it in pieces) == 24 + 2

    x, y = next(it for it in pieces if it["role"] == "waiting")["pixel"]
    point_at(page, "timeline", x + 20, y + 3)
    assert "waits for room, behind 'big': its SMs have too few free threads" in page.locator("#tip").inner_text()

    page.get_by_title("Zoom in").click()
    page.wait_for_function("figures.get('timeline').view.scale('x').domain()[0] > 0")
    assert page.evaluate("figures.get('timeline').view.scale('x').domain()") == close([1e-3, 3e-3])


def test_a_runs_charts_equal_its_json(browse):
    result = report_of("run", *SERVING, "--policy=mps")
    assert result == json_of("run", *SERVING, "--policy=mps")
    page = browse("report.html")
    for tenant in result["tenants"]:
        name, latency = tenant["name"], tenant["latency_s"]
        bars = [it for it in marks(page, "causes", "bars") if it["tip"].startswith(name)]
        drawn = sorted((it["x2"] - it["x"]) * latency["mean"] for it in bars)
        assert drawn == close(sorted(it for it in tenant["time_s"].values() if it > 1e-12))
        dots = [it["x"] for it in marks(page, "latencies", "dots") if it["tip"].startswith(name)]
        assert all(close(latency[statistic]) in dots for statistic in ("p50", "p95", "p99", "max"))
    assert close(0.01) in [it["x"] for it in marks(page, "latencies", "dots") if "target" in it["tip"]]

    def mean_of(figure, data, height):
        script = f"figures.get('{figure}').view.data('{data}').map(it => [it.group, it.x, {height}])"
        points = page.evaluate(script)
        areas = {}
        for (group, x, y), (_, end, _) in zip(points[::2], points[1::2], strict=True):
            areas[group] = areas.get(group, 0) + y * (end - x) / result["makespan_s"]
        return list(areas.values())

    assert mean_of("resources", "lines", "it.y")[-1] == close(result["utilization"]["dram"], abs=1e-5)
    assert sum(mean_of("occupancy", "bands", "it.high - it.low")) == close(result["utilization"]["occupancy"], abs=1e-5)


def test_the_roofline_has_each_kernel_alone_and_in_company(browse):
    report_of("run", "lesson/neighbours", "--set=tenants.neighbour.kernels.0.bytes=4GB")
    dots = [it for it in marks(browse("report.html"), "roofline", "dots") if it["tip"].startswith("neighbour")]
    # 20 GFLOP over 4 GB, in 10 ms and in 20 ms.
    assert [(it["x"], it["y"]) for it in dots] == [close((5, 2e12)), close((5, 1e12))]


def test_a_comparison_has_one_time_axis_and_its_trade_offs(browse):
    results = report_of("compare", "lesson/time-and-space", "--policies=timeslice,spatial,serial")["results"]
    page = browse("report.html")
    assert [(it["x"], it["y"]) for it in marks(page, "fairness", "dots")] == [
        close((it["fairness"], it["stp"])) for it in results
    ]
    assert sorted(it["x"] for it in marks(page, "tails", "dots")) == close([1, 8 / 4, 9.75 / 4])
    ends = {round(it["x2"], 9) for it in marks(page, "timeline", "pieces")}
    assert {4e-3, 8e-3, 9.75e-3} <= ends


def test_advice_draws_each_ways_load(browse):
    advice = report_of("advise", *SERVING, "--effort=0.05")
    page = browse("report.html")
    tails = [it["tenants"][0]["latency_s"]["p99"] for it in advice["results"]]
    assert [it["x2"] for it in marks(page, "latency-0", "bars")] == close(tails)
    assert [it["x2"] for it in marks(page, "ways", "bars")] == close([it["load"] for it in advice["results"]])


@pytest.mark.parametrize("output", ["rows.csv", "rows.sqlite"])
def test_a_sweep_draws_its_rows_and_each_points_command_repeats_it(browse, output):
    axes = ["--vary=tenants.batch.share=20%:100%:40%", "--vary=policy=mps,timeslice"]
    report_of("sweep", *SERVING, *axes, "-o", output)
    field = "tenants.chat.latency_s.p99"
    rows = sorted(roofshare.read_sweep(output), key=lambda row: row.policy)
    page = browse("report.html")
    dots = marks(page, "lines", "dots")
    assert [(it["x"], it["y"]) for it in dots] == [
        close((int(row["tenants.batch.share"][:-1]), row[field])) for row in rows
    ]
    assert [it["value"] for it in marks(page, "map", "tiles")] == [row[field] for row in rows]
    for place in 1, 3:  # The second has a share that its policy does not read.
        click(page, "lines", dots[place])
        assert run_picked(page)["tenants"][0]["latency_s"]["p99"] == rows[place][field]

    page.select_option("select[name='Figure']", label="antt")
    page.select_option("select[name='Front against']", label="fairness")
    page.evaluate("window.drawn")
    pairs = {(row.fairness, row.antt) for row in rows}
    front = [it for it in pairs if not any(other != it and other[0] >= it[0] and other[1] <= it[1] for other in pairs)]
    drawn = sorted((it["x"], it["y"]) for it in marks(page, "front", "dots") if it["fill"] == "#0072b2")
    assert drawn == [close(it) for it in sorted(front)]


def test_replications_give_bands_and_a_mix_from_python_has_a_command(browse):
    scenario = two_tenants(duration="50ms")
    scenario["tenants"].append({"name": "c", "kernels": scenario["tenants"][0]["kernels"]})
    for tenant in scenario["tenants"]:
        tenant["arrivals"] = {"poisson": "100/s"}
    rows = roofshare.sweep(scenario, {"device.sms": [4, 8]}, replications=5, fields="antt", report="bands.html")
    bands = browse("bands.html").evaluate("figures.get('lines').view.data('bands').map(it => [it.low, it.high])")
    assert bands == [close([row.antt - row["antt.ci95"], row.antt + row["antt.ci95"]]) for row in rows]

    rows = roofshare.sweep(scenario, mixes=2, set={"seed": 4}, report="mixes.html")
    page = browse("mixes.html")
    result = run_picked(page)
    assert [it["y"] for it in marks(page, "lines", "dots")] == close([row["tenants.1.latency_s.p99"] for row in rows])
    assert ([it["name"] for it in result["tenants"]], result["antt"]) == (["a", "b"], rows[0].antt)


@pytest.mark.parametrize(
    "question",
    [
        ["lesson/wave-tails", "--vary=device.sms=1:12", "--minimize=device.sms,makespan_s"],
        ["lesson/your-policy", "--schedule=order", "--minimize=antt,tenants.long.slowdown"],
    ],
)
def test_a_search_draws_its_front_with_commands(browse, question):
    answers = report_of("search", *question)["answers"]
    page = browse("report.html")
    # An objective that is a key goes along the bottom.
    first, second = "xy" if "device.sms" in answers[0]["objectives"] else "yx"
    front = sorted((it for it in marks(page, "front", "dots") if it["fill"] == "#0072b2"), key=lambda it: it[first])
    assert len(answers) > 2
    assert [(it[first], it[second]) for it in front] == [close(tuple(it["objectives"].values())) for it in answers]
    click(page, "front", front[1])
    assert run_picked(page) == answers[1]["result"]


def test_the_papers_and_validation_use_the_same_charts(browse):
    report_of("reproduce", "dual-kernel", "--set=duration=5ms")
    assert len(marks(browse("report.html"), "chart-1", "dots")) > 10
    rows = (f"{share},a100,mps,a,gemm,{share}%,{slowdown}\n" for share, slowdown in ((25, 3.5), (50, 1.9)))
    Path("runs.csv").write_text("run,device,policy,name,workload,share,slowdown\n" + "".join(rows))
    report_of("validate", "runs.csv")
    assert [it["x"] for it in marks(browse("report.html"), "chart-1", "dots")] == close([3.5, 1.9])


@pytest.mark.parametrize(
    "command",
    [
        ["run"],
        ["compare"],
        ["advise", "--effort=0.05"],
        ["sweep", f"--vary=tenants.{HOSTILE.replace('=', ' ')}.start=0ms,1ms", "--vary=seed=1,2", "-o", "rows.csv"],
        ["search", "--schedule=order"],
    ],
    ids=lambda command: command[0],
)
def test_names_stay_text_on_the_page_and_in_each_svg(browse, command):
    name = HOSTILE.replace("=", " ") if command[0] == "sweep" else HOSTILE
    kernel = {"name": HOSTILE, "stream": HOSTILE, "blocks": 999, "threads": 256, "flops": 1e9, "bytes": 1e8}
    tenants = [
        {"name": it, "arrivals": "closed", "kernels": [kernel, kernel | {"stream": "x"}]} for it in (name, "__proto__")
    ]
    Path("<img>.yaml").write_text(json.dumps({"device": {"base": "l4", "name": HOSTILE}, "tenants": tenants}))
    report_of(command[0], "<img>.yaml", *command[1:])
    page = browse("report.html")
    assert_is_text(page)
    assert name in page.locator("body").text_content()

    texts = []
    for button in page.get_by_title("Save this chart").filter(visible=True).all()[:4]:
        with page.expect_download() as download:
            button.click()
        tree = ElementTree.parse(download.value.path())
        assert not [it for it in tree.iter() if it.tag.endswith(("script", "img", "image"))]
        texts += tree.getroot().itertext()
    assert any("</script>" in text for text in texts)
    if command[0] in ("sweep", "search"):
        assert name in [it["name"] for it in run_picked(page)["tenants"]]


def test_a_crowd_hides_neither_the_late_tenant_nor_its_lane(browse):
    kernel = {"blocks": 1, "threads": 32, "block_time": "1ms"}
    tenants = [
        {"name": f"t{i}", "requests": 2, "kernels": [kernel | {"stream": it} for it in "abc"]} for i in range(24)
    ]
    tenants[-1]["deadline"] = "1.5ms"
    roofshare.run({"device": "toy", "tenants": tenants}, report="report.html")
    page = browse("report.html")
    assert any(it["tip"].startswith("t23:") for it in marks(page, "latencies", "dots"))
    assert any(it["tip"].startswith("t23:") and it["role"] == "running" for it in marks(page, "timeline", "pieces"))


def test_large_reports_are_small_and_say_what_they_aggregate(browse):
    Path("long.yaml").write_text(json.dumps(two_tenants()))
    many = [
        f"--set=tenants.{name}.{setting}" for name in "ab" for setting in ("arrivals.poisson=200/s", "requests=5e5")
    ]
    assert report_of("run", "long.yaml", *many, "--window=100s")["launches"] == 1_000_000
    assert Path("report.html").stat().st_size < 10e6
    page = browse("report.html")
    assert "The timeline holds 100 s to" in page.locator("#timeline").inner_text()
    assert "Means over each" in page.locator("#occupancy").inner_text()

    report_of(
        "sweep", "long.yaml", "--vary=tenants.b.start=1us:1000us:1us", "--vary=device.sms=1:100:1", "-o", "rows.csv"
    )
    assert Path("report.html").stat().st_size < 10e6
    page = browse("report.html")
    assert "all 100,000 points" in page.locator("#aggregated").inner_text()
    assert "columns of figures are left out" in page.locator("#aggregated").inner_text()
    assert "are joined into" in page.locator("#map").inner_text()
