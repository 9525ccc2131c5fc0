import re
import subprocess
import sys
from pathlib import Path

import pytest

from rtscreen.session.guided.plan import load_phases

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


def test_the_python_examples_run(tmp_path):
    program = "\n".join(blocks("python.md", "python"))
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert "unvalidated" in result.stdout
    assert result.stdout.rstrip().endswith("report.html")


def test_the_example_plan_loads(tmp_path):
    (file := tmp_path / "plan.toml").write_text(blocks("bedside.md", "toml")[0])
    assert [phase.name for phase in load_phases(file, "P2")] == [
        "eyes open",
        "break",
        "eyes closed",
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
