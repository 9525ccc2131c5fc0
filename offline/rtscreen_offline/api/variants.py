"""The models that a recipe is compared with: its paper's baselines and ablations."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.features.scalp import ScalpMaps
from rtscreen.features.waveform import Waveform
from rtscreen_models.baselines.user_module import ImportedSettings
from rtscreen_models.settings import CLASSICAL_MODELS, WAVEFORM_NETS, PictureNetSettings
from rtscreen_offline.recipes.grid import Changes, Grid, changed, described, parse_grid
from rtscreen_offline.recipes.recipe import Recipe, load_recipe, named_recipes

PICTURE_NETS = get_args(PictureNetSettings.__annotations__["name"])
ON_GRIDS = ("eegnet", "deep-convnet", "shallow-convnet")
GRID_NETS = [f"{name}-{arrangement}" for arrangement in ("scm", "bsm") for name in ON_GRIDS]
BASELINE_NAMES = (*CLASSICAL_MODELS, *WAVEFORM_NETS, *GRID_NETS, *PICTURE_NETS)
# By the kind of a recipe's features.
BASELINES = {
    "frontal": ("svm", "eegnet", "deprnet", "conformer", "cnn-gru", "bilstm"),
    "scalp-maps": PICTURE_NETS,
    "band-grids": GRID_NETS,
}
OTHERWISE = ("forest", "linear-svm", "logistic")
# By the kind of a recipe's network.
PARTS: dict[str, list[Changes]] = {
    "fsc-bimamba": [{"network.without": part} for part in ("tfme", "fsde", "adtf", "bimamba")],
    "fusednext": [
        {"network.without": "spatial-path"},
        {"network.without": "channel-path"},
        {"network.expansion": 1},
    ],
}


class Variant(NamedTuple):
    name: str
    recipe: Recipe

    def within(self, grid: Grid | None) -> Grid:
        """Return the part of a grid that this model has settings for."""
        network = {f"network.{name}" for name in self.recipe.network.__struct_fields__}
        return {
            name: values
            for name, values in (grid or {}).items()
            if name in network or (self.recipe.network.uses_torch and name.startswith("fitting."))
        }


def _kind(settings: msgspec.Struct) -> str:
    return str(settings.__struct_config__.tag)


def rivals(recipe: Recipe, names: Sequence[str], epochs: int | None) -> list[Variant]:
    names = [name.strip() for text in names for name in text.split(",")]
    chosen = names or BASELINES.get(_kind(recipe.features), OTHERWISE)
    return [_rival(recipe, name, epochs) for name in chosen]


def chosen_recipe(recipe: str | Path | Recipe, network: str | None, epochs: int | None) -> Recipe:
    """Load a recipe, with the baseline `network` in place of its own, as `compare` would run it.

    A baseline's name is a recipe too: that baseline, on the cohort's own electrodes.
    """
    if isinstance(recipe, str) and (name := recipe.lower()) in BASELINE_NAMES:
        plain = load_recipe("covariance")
        base = "anxiety" if name in PICTURE_NETS else "emotion" if name in GRID_NETS else plain
        recipe = replace(
            _rival(load_recipe(base), name, None).recipe,
            name=name,
            targets=plain.targets,
            protocol=plain.protocol,
            seeds=plain.seeds,
            montage=plain.montage,
        )
    loaded = load_recipe(recipe, epochs)
    if network is None:
        return loaded
    if network.lower() not in BASELINE_NAMES and ":" not in network:
        raise UserError(
            f"there is no network {network}. Give your own as package.module:Name, or one of: "
            f"{', '.join(BASELINE_NAMES)}."
        )
    return _rival(loaded, network, epochs).recipe


def _rival(recipe: Recipe, name: str, epochs: int | None) -> Variant:
    """Build one baseline. A baseline network is trained with the recipe's fitting settings."""
    plain = name.lower()
    recipe = changed(recipe, {"graph.gate.bad_share": 0.0})  # no baseline can spare an electrode
    if plain in CLASSICAL_MODELS:
        changes: dict[str, object] = {"network": {"kind": "classical", "name": plain}}
        if isinstance(recipe.features, ScalpMaps):
            changes["features"] = {"kind": "scalp-powers", "bands": recipe.features.bands}
            changes["graph.accepts_counts"] = False
        return Variant(plain, changed(recipe, changes))
    if plain in PICTURE_NETS:
        return Variant(plain, changed(recipe, {"network": {"kind": "picture-net", "name": plain}}))
    if plain in (*WAVEFORM_NETS, *GRID_NETS):
        net, _, arrangement = plain.rpartition("-") if plain in GRID_NETS else (plain, "", "")
        on_grids = _kind(recipe.features) == "band-grids"
        current = msgspec.to_builtins(recipe.features) if on_grids else {}
        grids = current | {"kind": "band-grids", "arrangement": arrangement}
        features = grids if arrangement else {"kind": "waveform"}
        network = {"kind": "waveform-net", "name": net}
        return Variant(plain, changed(recipe, {"features": features, "network": network}))
    if name in named_recipes() or plain.endswith(".toml"):
        other = load_recipe(name, epochs)
        if len(other.targets) != len(recipe.targets):
            raise UserError(f"{name} and {recipe.name} differ in their number of targets.")
        alike = replace(other, targets=recipe.targets, protocol=recipe.protocol, seeds=recipe.seeds)
        return Variant(name, alike)
    if ":" in name:
        imported = ImportedSettings(name)
        reading = recipe.features if imported.reads_features() else Waveform()
        return Variant(name, replace(recipe, network=imported, features=reading))
    raise UserError(
        f"there is no baseline {name}. Give a recipe, your own module as package.module:Name, or "
        f"one of: {', '.join(BASELINE_NAMES)}."
    )


def ablations(recipe: Recipe, names: Sequence[str], epochs: int | None) -> list[Variant]:
    """Build the variants that `names` asks for. All keep the recipe's number of epochs."""
    families: dict[str, list[Changes]] = {
        "parts": list(_parts(recipe)),
        "windows": list(_windows(recipe)),
        "bands": list(_bands(recipe)),
        "filter": [{"zero_phase": not recipe.zero_phase}],
    }
    families = {name: family for name, family in families.items() if family}
    wanted: list[Changes] = []
    for name in names or families:
        if "=" in name:
            ((setting, values),) = parse_grid([name]).items()
            if setting.partition(".")[0] in ("protocol", "seeds", "targets"):
                raise UserError(f"{setting} must be the same for every model that is compared.")
            wanted += [{setting: value} for value in values]
            continue
        for family in (part.strip().lower() for part in name.split(",")):
            if family not in families:
                raise UserError(
                    f"{recipe.name} has no ablations called {family}. Give setting=value,value or "
                    f"one of: {', '.join(families)}."
                )
            wanted += families[family]
    variants = [Variant(described(changes), changed(recipe, changes)) for changes in wanted]
    if not (variants := [variant for variant in variants if variant.recipe != recipe]):
        raise UserError(f"{recipe.name} has those settings already. Vary it to other values.")
    return variants


def _parts(recipe: Recipe) -> Iterator[Changes]:
    yield from PARTS.get(_kind(recipe.network), ())
    for setting in ("measures", "groups"):  # the emotion and fatigue features, each alone
        yield from ({f"features.{setting}": [one]} for one in getattr(recipe.features, setting, ()))


def _windows(recipe: Recipe) -> Iterator[Changes]:
    yield from ({"graph.seconds": recipe.graph.seconds * factor} for factor in (0.5, 2))
    if (context := getattr(recipe.network, "context", 1)) > 1:
        yield from ({"network.context": length} for length in (context // 2, context * 2))


def _bands(recipe: Recipe) -> Iterator[Changes]:
    yield from (
        {"features.bands_hz": [list(hz)]} for hz in getattr(recipe.features, "bands_hz", ())
    )
    if current := getattr(recipe.features, "bands", ()):
        bands = dict.fromkeys(("theta", "alpha", "beta", *current))
        yield from ({"features.bands": [band]} for band in bands)
