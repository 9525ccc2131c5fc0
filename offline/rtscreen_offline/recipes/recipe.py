"""A recipe: all the settings that lead from a cohort to a model."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from rtscreen.bundle.manifest import Target
from rtscreen.errors import UserError
from rtscreen.features import AnyFeatures
from rtscreen.features.tangent import BandCovariances
from rtscreen.settings_file import read_toml
from rtscreen.stages.filter import BandPass
from rtscreen.stages.graph import GraphSettings
from rtscreen.values import Value
from rtscreen_models import AnyNetwork
from rtscreen_models.settings import CovarianceSettings

NAMED = Path(__file__).parent

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]


class Fitting(Value, frozen=True):
    epochs: Count
    batch: Count  # blocks
    learning_rate: Amount
    weight_decay: Amount = 0.0
    optimiser: Literal["adamw", "adam"] = "adamw"  # with adam, weight decay is an L2 penalty
    schedule: Literal["cosine", "constant"] = "cosine"
    balance: Literal["weights", "smote", "none"] = "weights"
    keep: Literal["best", "last"] = "best"
    best_by: Literal["balanced_accuracy", "loss"] = "balanced_accuracy"  # on the validation fold
    min_gain: Amount = 0.0  # by which an epoch must beat the best so far
    min_epochs: Count = 1
    patience: Count | None = None
    label_smoothing: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    max_gradient: Amount | None = None
    block_loss: Amount = 0.0  # the weight of the auxiliary head
    mixup: Amount = 0.0  # the parameter of its beta distribution
    window_noise: Amount = 0.0  # on standardised inputs, in standard deviations
    block_noise: Amount = 0.0  # the same, but shared by a block: it looks like another person


class Recipe(Value, frozen=True):
    name: str
    targets: tuple[Target, ...]
    graph: GraphSettings
    features: AnyFeatures
    network: AnyNetwork
    fitting: Fitting
    protocol: str = "cyclic"  # the paper's; `--protocol` chooses another
    seeds: Count = 1
    zero_phase: bool = False  # the papers' offline preprocessing, for comparison; never exported
    # Which electrodes it reads. fixed: the graph's. adapt: the graph's if the cohort has them all,
    # and otherwise the cohort's. all: the cohort's.
    montage: Literal["fixed", "adapt", "all"] = "fixed"

    def __post_init__(self) -> None:
        if self.graph.accepts_counts and not self.features.scale_free:
            raise ValueError("its features need microvolts, so set graph.accepts_counts = false")
        linear = isinstance(self.network, CovarianceSettings)
        if linear and not isinstance(self.features, BandCovariances):
            raise ValueError('the covariance model needs features.kind = "band-covariances"')
        if self.graph.gate.bad_share and (not linear or any(s.mixes for s in self.graph.stages)):
            raise ValueError(
                "only the covariance model, with no stage that mixes electrodes, can do without "
                "a bad electrode, so set graph.gate.bad_share = 0"
            )
        names, stages = self.graph.names if all(self.graph.electrodes) else (), self.graph.stages
        if not names or len(set(names)) < len(names):
            raise ValueError("graph.electrodes must name each electrode once")
        if any(stage.learning_seconds for stage in stages[:-1]):
            raise ValueError("ICA must be the last of graph.stages")
        top = self.graph.sfreq / 2
        if not all(0 < s.low_hz < s.high_hz < top for s in stages if isinstance(s, BandPass)):
            raise ValueError(f"a band-pass needs 0 < low_hz < high_hz < {top:g}")


def named_recipes() -> list[str]:
    return sorted(path.stem for path in NAMED.glob("*.toml"))


def load_recipe(recipe: str | Path | Recipe, epochs: int | None = None) -> Recipe:
    """A named recipe, or a TOML file, which may start from a named one with `base`."""
    if not isinstance(recipe, Recipe):
        try:
            recipe = msgspec.convert(_read(recipe) | {"name": Path(recipe).stem}, Recipe)
        except msgspec.ValidationError as error:
            raise UserError(f"the recipe {recipe} is not valid: {error}.") from error
    if epochs is None:
        return recipe
    if epochs < 1:
        raise UserError("--epochs must be at least 1.")
    return replace(recipe, fitting=replace(recipe.fitting, epochs=epochs))


def _read(recipe: str | Path, *, named_only: bool = False) -> dict[str, Any]:
    names = named_recipes()
    if recipe not in names and (named_only or not Path(recipe).is_file()):
        raise UserError(f"there is no recipe {recipe}. The named ones are: {', '.join(names)}.")
    path = NAMED / f"{recipe}.toml" if recipe in names else Path(recipe)
    table = read_toml(path, "the recipe")
    if isinstance(graph := table.get("graph"), dict) and "electrodes" in graph:
        table.setdefault("montage", "fixed")  # electrodes that a file names are meant
    return _merged(_read(table.pop("base"), named_only=True), table) if "base" in table else table


def _merged(base: Any, changes: Any) -> Any:
    """Tables merge key by key, unless the change names another `kind`."""
    tables = isinstance(base, dict) and isinstance(changes, dict)
    if not tables or changes.get("kind", base.get("kind")) != base.get("kind"):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
