"""Does every Python sample in the manual run? Those of one page share their variables, as in a notebook."""

import re
import subprocess
import sys

import pytest
from conftest import ROOT

PAGES = {
    page.name: samples
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if (samples := re.findall(r"^```py\w*\n(.*?)^```", page.read_text(), re.M | re.S))
}


@pytest.mark.parametrize("page", PAGES)
def test_the_samples_of_a_page_run(page):
    done = subprocess.run([sys.executable, "-c", "\n".join(PAGES[page])], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert done.stdout


def test_the_pages_with_samples_are_found():
    assert {"README.md", "python.md", "clusters.md", "tutorial.md"} <= set(PAGES)
