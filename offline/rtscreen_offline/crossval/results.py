"""The results of evaluations, comparisons and attributions. Each is also a JSON file."""

from rtscreen.bundle.metrics import Challenge, Metrics, Result
from rtscreen_offline.audit.confounds import Audit
from rtscreen_offline.fitting.cost import Cost
from rtscreen_offline.recipes.grid import Changes
from rtscreen_offline.stats.significance import Cochran, McNemar

FORMAT = 1  # the version of the JSON files


class Levels(Result, frozen=True, kw_only=True):
    """Metrics of the windows, of each person's mean score, and of each person's vote."""

    window: Metrics
    participant: Metrics
    participant_vote: Metrics

    def __getitem__(self, level: str) -> Metrics:
        return getattr(self, level)


class AllLevels(Levels, frozen=True, kw_only=True):
    """Adds the two levels that differ from `window` when a network reads several windows."""

    window_provisional: Metrics
    window_full_blocks: Metrics


class TargetSummary(AllLevels, frozen=True):
    unit: str  # what the participant levels count: "participant" or "trial"
    conditions: dict[str, dict[str, Metrics]] = {}  # by condition, then by level


class EvaluationSummary(AllLevels, frozen=True):
    """The content of metrics.json. Its own levels repeat those of the first target."""

    format: int
    protocol: str
    optimistic: bool
    seeds: int
    prevalence: float
    targets: dict[str, TargetSummary]
    epochs: list[int]
    audit: Audit
    chosen: list[Changes] = []  # the settings that the grid search chose in each fold
    grouped: "EvaluationSummary | None" = None
    challenge: dict[str, Challenge] = {}  # by target, of the first seed's held-out people


class Section(Result, frozen=True, kw_only=True):
    """What another command adds to an evaluation's report. Saving it fills in these fields."""

    command: str = ""
    of: str = ""  # the evaluation's key


class ModelSummary(Levels, frozen=True):
    mcnemar: McNemar | None = None


class TargetComparison(Result, frozen=True):
    unit: str
    models: dict[str, ModelSummary]
    cochran: Cochran | None = None


class ComparisonSummary(Section, frozen=True):
    """The content of comparison.json or ablation.json."""

    format: int
    reference: str
    costs: dict[str, Cost]
    targets: dict[str, TargetComparison]


class Gate(Result, frozen=True):
    by_label: list[list[float]]  # each person's mean ADTF gate
    p: float | None


class TargetAttribution(Result, frozen=True):
    mean_absolute: list[list[float]]  # SHAP values, (electrodes, bands)
    mean_by_label: list[list[list[float]]]  # (labels, electrodes, bands)
    gate: Gate | None = None


class AttributionSummary(Section, frozen=True):
    """The content of attribution.json."""

    format: int
    electrodes: tuple[str, ...]
    bands: list[str]
    targets: dict[str, TargetAttribution]
