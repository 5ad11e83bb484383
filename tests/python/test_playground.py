"""Does the playground follow its knobs, and keep to its page, its folder and its limits?"""

import http.client
import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from browser import HOSTILE, assert_is_text, marks
from conftest import json_of, two_tenants

import roofshare


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(*arguments, **environment):
            command = ["roofshare", "serve", *map(str, arguments)]
            server = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment)
            )
            stack.callback(server.kill)
            url = server.stdout.readline().split()[1]
            assert [it.laddr.ip for it in psutil.Process(server.pid).net_connections()] == ["127.0.0.1"]
            return url

        yield start


def ask(url, scenario, path=None, **headers):
    place = urlsplit(url)
    connection = http.client.HTTPConnection(place.netloc, timeout=30)
    body = json.dumps({"text": json.dumps(scenario), "settings": []})
    headers = {"Origin": f"http://{place.netloc}", "Content-Type": "application/json"} | headers
    connection.request("POST", path or place.path + "run", body, headers)
    response = connection.getresponse()
    return json.load(response) if response.status == 200 else response.status


def end_of_timeline(page):
    page.evaluate("window.drawn")
    return max(it["x2"] for it in marks(page, "timeline", "pieces"))


def test_the_charts_follow_a_slider_the_policy_and_the_text(serve, browse):
    page = browse(serve("lesson/time-and-space"))
    assert page.locator("canvas").count() == 0, "the question comes before its answer"
    page.click("#reveal")
    assert end_of_timeline(page) == pytest.approx(9.75e-3)
    page.locator("input[name='policy.quantum']").fill("4")
    assert end_of_timeline(page) == pytest.approx(8.25e-3)
    with page.expect_download() as download:
        page.get_by_text("Save the scenario").click()
    download.value.save_as("saved.yaml")
    assert json_of("run", "saved.yaml") == json_of("run", "lesson/5", "--set=policy.quantum=4ms")

    page.select_option("select[name=policy]", "spatial")
    assert end_of_timeline(page) == pytest.approx(4e-3)
    text = page.locator("textarea").input_value()
    page.fill("textarea", text.replace("block_time: 4ms", "block_time: 4"))
    page.evaluate("window.drawn")
    assert "scenario:6: block_time: '4' has no unit" in page.locator(".error").inner_text()
    page.fill("textarea", text.replace("block_time: 4ms", "block_time: 3ms").replace("second", json.dumps(HOSTILE)))
    assert end_of_timeline(page) == pytest.approx(3e-3)
    assert HOSTILE in page.locator("main").inner_text()
    assert_is_text(page)


@pytest.mark.parametrize("lesson", range(1, 9))
def test_every_lesson_opens_and_each_of_its_knobs_changes_the_run(serve, browse, lesson):
    page = browse(serve(f"lesson/{lesson}"))
    page.click("#reveal")
    sliders = page.locator("input[type=range]").all()
    assert sliders
    for slider in sliders:
        results = []
        for position in "0", slider.get_attribute("max"):
            slider.fill(position)
            slider.dispatch_event("click")
            results.append(page.evaluate("window.drawn.then(() => playground.last.result)"))
        assert results[0] != results[1]
        assert page.locator(".error").text_content() == ""
        page.get_by_role("button", name="Reset the knobs").click()
        page.evaluate("window.drawn")


def test_it_answers_only_its_own_page(serve):
    url = serve()
    assert ask(url, two_tenants())["run"]["result"]["launches"] == 2
    assert ask(url, two_tenants(), "/run") == 403
    assert ask(url, two_tenants(), Origin="http://example.invalid") == 403
    assert ask(url, two_tenants(), Origin="http://example.invalid", Host="example.invalid") == 403
    assert ask(url, two_tenants(seed="1" * (1 << 20))) == 413
    taken = subprocess.run(["roofshare", "serve", f"--port={urlsplit(url).port}"], capture_output=True, timeout=30)
    assert taken.returncode == 2


def test_it_reads_only_the_scenarios_folder(serve, study):
    url = serve(study)
    for name in "outside.yaml", "study-too/outside.yaml":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("base: toy")
    Path("study/link.yaml").symlink_to("../outside.yaml")
    assert ask(url, two_tenants(device="gpus/mine.yaml"))["run"]["sms"] == 80
    outside = (
        "../outside.yaml",
        "../study-too/outside.yaml",
        "link.yaml",
        "no/../link.yaml",
        str(Path("outside.yaml").absolute()),
    )
    for path in outside:
        assert "outside the scenario's folder" in ask(url, two_tenants(device=path))["error"]
    for key, value in ("profile", "../outside.yaml"), ("arrivals", {"file": "../outside.yaml"}):
        assert "outside" in ask(url, {"device": "toy", "tenants": [{"profile": "short.csv", key: value}]})["error"]
    assert "outside" in ask(serve("lesson/1"), two_tenants(device="./outside.yaml"))["error"]


def test_an_endless_run_is_stopped_and_a_python_policy_is_offered(serve):
    url = serve("gemm", "--device=l4", ROOFSHARE_POLICIES=str(roofshare.EXAMPLES / "tutorial/least_served.py"))
    endless = two_tenants()
    endless["tenants"][0]["kernels"][0]["repeat"] = 10**9
    assert "more than 5 s" in ask(url, endless)["error"]
    assert ask(url, two_tenants(policy="least-served"))["run"]["result"]["policy"] == "least-served"
