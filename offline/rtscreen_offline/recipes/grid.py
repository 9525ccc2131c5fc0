"""Recipes with some settings changed, by dotted name: for grids and ablations."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import msgspec

from rtscreen.errors import UserError
from rtscreen.settings_file import NotTomlError, parse_toml
from rtscreen_offline.recipes.recipe import Recipe

Changes: TypeAlias = Mapping[str, Any]  # such as {"network.dropout": 0.3}
Grid: TypeAlias = Mapping[str, Sequence[Any]]  # the values to try for each setting

MAX_CANDIDATES = 256


def changed(recipe: Recipe, changes: Changes) -> Recipe:
    whole = msgspec.to_builtins(recipe)
    for name, value in changes.items():
        *path, last = name.split(".")
        table = whole
        for key in path:
            table = table.get(key) if isinstance(table, dict) else None
        if not isinstance(table, dict) or last not in table:
            raise UserError(f"the recipe {recipe.name} has no setting {name}.")
        table[last] = value
    try:
        return msgspec.convert(whole, Recipe)
    except msgspec.ValidationError as error:
        raise UserError(f"{described(changes)} is not valid: {error}.") from error


def described(changes: Changes) -> str:
    words = {n: "+".join(map(str, v)) if isinstance(v, list) else v for n, v in changes.items()}
    return ", ".join(f"{name}={value}" for name, value in words.items())


def candidates(recipe: Recipe, grid: Grid) -> tuple[Changes, ...]:
    """Every combination of the grid's values, checked against the recipe."""
    combinations: list[Changes] = []
    if other := [name for name in grid if not name.startswith(("fitting.", "network."))]:
        raise UserError(f"a grid searches fitting.* and network.* settings, not {other[0]}.")
    for values in product(*grid.values()) if grid else ():
        if len(combinations) == MAX_CANDIDATES:
            raise UserError(f"the grid has over {MAX_CANDIDATES} combinations. Try fewer values.")
        combinations.append(dict(zip(grid, values, strict=True)))
        changed(recipe, combinations[-1])
    return tuple(combinations)


def parse_grid(texts: Sequence[str]) -> Grid:
    """Each text is `setting=value,value`. Values are TOML's, or else bare words."""
    grid = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not values:
            raise UserError(f"{text} gives no values. Write it as network.dropout=0.1,0.3")
        try:
            grid[name] = parse_toml(f"values = [{values}]", f"the value of {name}")["values"]
        except NotTomlError:
            grid[name] = [value.strip() for value in values.split(",")]
    return grid
