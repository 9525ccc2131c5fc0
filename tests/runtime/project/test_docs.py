import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

import rtscreen
import rtscreen_offline
from rtscreen.cli import app
from rtscreen.session.guided.plan import lesson_of, load_phases, load_plan
from rtscreen_offline.recipes.recipe import load_recipe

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


def test_the_example_calibration_loads(tmp_path):
    (file := tmp_path / "plan.toml").write_text(blocks("calibration.md", "toml")[0])
    assert lesson_of(load_plan(file, "P2"), file).target == "reading"


@pytest.mark.parametrize("page", ["training.md", "models/emotion.md"])
def test_the_example_recipes_load(page, tmp_path):
    (file := tmp_path / "recipe.toml").write_text(text := blocks(page, "toml")[0])
    changed, base = load_recipe(file), load_recipe(tomllib.loads(text)["base"])
    assert (changed.graph, changed.features) != (base.graph, base.features)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    pages = (ROOT / "docs").glob("*.md")
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []


def commands(group, prefix=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (name,))
        else:
            yield (*prefix, name), {option for each in command.params for option in each.opts}


COMMANDS = dict(commands(get_command(app)))


def test_every_command_option_and_twin_is_documented():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    options = {option for each in COMMANDS.values() for option in each if option.startswith("--")}
    assert options - set(re.findall(r"--[a-z-]+", manual)) == set()
    index = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in COMMANDS if f"`{' '.join(name)}`" not in index] == []
    python = set(re.findall(r"\w+", (ROOT / "docs" / "python.md").read_text("utf-8")))
    assert {*dir(rtscreen), *dir(rtscreen_offline)} - python == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_commands_and_options_that_exist(page):
    text = page.read_text("utf-8").replace("\\\n", "")
    fenced = re.findall(r"(?ms)^```\w*\n(.*?)^```", text)
    lines = re.findall(r"(?m)^rtscreen (.*)", "".join(fenced))
    lines += re.findall(r"(?m)^    rtscreen (.*)", text) + re.findall(r"`rtscreen ([^`:]*)`", text)
    for line in lines:
        words = tuple(shlex.split(line, comments=True))
        if words[0] != "COMMAND":
            options = COMMANDS.get(words[:1]) or COMMANDS[words[:2]]
            assert {word for word in words if word.startswith("--")} <= options, line
