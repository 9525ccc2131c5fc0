"""`explain`: which electrodes and bands each fold's network rests on, in people it has not seen.

The players of the Shapley game are the bands of each electrode's signal. One that is absent is
replaced by that of a training window, and the features are made again. So any recipe can be
explained, and a descriptor that mixes electrodes needs no rule for sharing its credit.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import msgspec
import numpy as np
import pandas as pd
import safetensors.torch
import torch
from scipy import stats
from torch import Tensor

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS, Extractor, FeatureSettings
from rtscreen.values import Array
from rtscreen_models.network import Network
from rtscreen_offline.api.evaluate import publish
from rtscreen_offline.api.options import OptionKeywords, Options
from rtscreen_offline.crossval.evaluation import Evaluation, complete, keeping_weights
from rtscreen_offline.crossval.fold_jobs import kept_weights
from rtscreen_offline.crossval.protocols import person
from rtscreen_offline.crossval.results import FORMAT, AttributionSummary, Gate, TargetAttribution
from rtscreen_offline.datasets.feature_cache import Cache, CachedRecording
from rtscreen_offline.fitting.batches import pad
from rtscreen_offline.fitting.predict import predict
from rtscreen_offline.parallel.job_context import tick
from rtscreen_offline.parallel.jobs import run_jobs
from rtscreen_offline.progress import track
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.report.files import make_folder, write_attribution
from rtscreen_offline.stats.metrics import number

WINDOWS = 4  # explained for each person and label, in each fold
ROUNDS = 6  # per window; each round draws a training window and an order of the players
EDGES = [low for low, _ in BANDS.values()][1:]  # the outer bands take all that lies beyond them


class _Signal(FeatureSettings, frozen=True, tag="signal"):
    """Features that are the filtered windows themselves, so that their bands can be swapped."""

    scale_free = True

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        return _as_signal


def _as_signal(windows: Array) -> dict[str, Array]:
    return {"signal": windows.astype(np.float32)}


class Explained(NamedTuple):
    """The SHAP values of one person, with one set of labels, in one fold."""

    person: str
    labels: tuple[int, ...]
    shap: Array  # (windows, targets, electrodes, bands): they sum to the score minus the mean score
    gate: float  # the share that ADTF gives the time-frequency token; NaN without one


@dataclass(frozen=True)
class Explanation:
    evaluation: Evaluation
    explained: Sequence[Explained]

    def metrics(self) -> dict[str, Any]:
        """Return `summary` as the dictionaries of attribution.json."""
        return msgspec.to_builtins(self.summary)

    @cached_property
    def summary(self) -> AttributionSummary:
        """The mean SHAP values. Each person counts once in each class."""
        targets = {t.name: self._target(k) for k, t in enumerate(self.evaluation.recipe.targets)}
        electrodes = self.evaluation.dataset.recordings[0].info.electrodes
        return AttributionSummary(FORMAT, electrodes, list(BANDS), targets)

    def _target(self, target: int) -> TargetAttribution:
        index = [(each.person, each.labels[target]) for each in self.explained]
        shape = self.explained[0].shap.shape[2:]

        def by_person(values: list[Array] | list[float]) -> pd.DataFrame:
            table = pd.DataFrame(np.reshape(values, (len(values), -1)))
            return table.set_index(pd.MultiIndex.from_tuples(index)).groupby(level=[0, 1]).mean()

        def grid(table: pd.DataFrame) -> list[list[float]]:
            return table.mean().to_numpy().reshape(shape).tolist()

        signed = by_person([each.shap[:, target].mean(axis=0) for each in self.explained])
        sizes = by_person([np.abs(each.shap[:, target]).mean(axis=0) for each in self.explained])
        gates, gate = by_person([each.gate for each in self.explained])[0], None
        if gates.notna().all():
            low, high = (gates.xs(label, level=1) for label in (0, 1))
            paired = low.index.equals(high.index)
            test = stats.wilcoxon(high, low) if paired else stats.mannwhitneyu(high, low)
            gate = Gate([sorted(low), sorted(high)], number(test.pvalue))
        by_label = [grid(signed.xs(label, level=1)) for label in (0, 1)]
        return TargetAttribution(grid(sizes), by_label, gate)


def explain(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    *,
    windows: int = WINDOWS,
    **options: Unpack[OptionKeywords],
) -> Explanation:
    """Evaluate, or resume an evaluation, and explain the networks of its first seed."""
    chosen = Options(**options)
    if not 1 <= windows <= 256:
        raise UserError("--windows must be from 1 to 256.")
    settings = chosen.recipe(recipe)
    if not settings.network.uses_torch:
        raise UserError(
            f"{settings.name} has no network to explain. `ablate` shows which bands it rests on."
        )
    if settings.protocol == "segments" and not chosen.test:
        raise UserError("a network of the segment split knows its test people. Use grouped folds.")
    datasets, folder = chosen.datasets(cohort, settings), make_folder(out)
    (evaluation,) = complete([keeping_weights(chosen.plan(datasets))], chosen.pool)
    entries = [recording.entry for recording in evaluation.dataset.recordings]
    cache = Cache(msgspec.structs.replace(evaluation.recipe, features=_Signal()))
    signals = {entry: cache.recording(entry) for entry in track(entries, "Signals", len(entries))}
    jobs = [
        partial(
            _explain_fold,
            job.recipe_for(result.chosen),
            kept_weights(job),
            [(recording, signals[recording.entry]) for recording in job.fold.test],
            [signals[recording.entry] for recording in job.fold.train],
            windows,
        )
        for job, result in zip(evaluation.jobs, evaluation.results, strict=True)
        if job.seed == 0
    ]
    steps = max(len({(person(r), r.entry.labels) for r in j.fold.test}) for j in evaluation.jobs)
    parts = run_jobs(jobs, "SHAP", steps, chosen.pool)
    explanation = Explanation(evaluation, [each for part in parts for each in part])
    if folder:
        line = chosen.command("explain", cohort, recipe, "--windows", str(windows))
        write_attribution(folder / "attribution", evaluation, explanation.summary, line)
        publish(evaluation, folder, chosen.command("evaluate", cohort, recipe))
    return explanation


def _explain_fold(
    recipe: Recipe,
    weights: bytes,
    tested: Sequence[tuple[CachedRecording, CachedRecording]],  # features, and signal
    training: Sequence[CachedRecording],
    windows: int,
) -> list[Explained]:
    network = recipe.network.build(tested[0][0].info.shapes, len(recipe.targets)).eval()
    network.load_state_dict(safetensors.torch.load(weights))
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(0)
    rng, groups, explained = np.random.default_rng(0), defaultdict(list), []
    for features, signal in tested:
        groups[person(features), features.entry.labels].append((features, signal))
    for who, pairs in groups.items():
        drawn = _draw([signal for _, signal in pairs], windows, rng)
        rounds = [
            shapley(network, recipe, drawn, _draw(training, windows, rng)) for _ in range(ROUNDS)
        ]
        gate = _gate(network, [features for features, _ in pairs])
        explained.append(Explained(*who, np.mean(rounds, axis=0), gate))
        tick()
    return explained


def _draw(recordings: Sequence[CachedRecording], count: int, rng: np.random.Generator) -> Array:
    chosen = (recordings[i] for i in rng.integers(len(recordings), size=count))
    return np.vstack([each.read(int(rng.integers(len(each))), 1)["signal"] for each in chosen])


@torch.no_grad()
def shapley(network: Network, recipe: Recipe, windows: Array, stand_ins: Array) -> Array:
    """Return (windows, targets, electrodes, bands) for one order. Windows get no context."""
    from captum.attr import ShapleyValueSampling

    graph, device = recipe.graph, next(network.parameters()).device
    extract = recipe.features.build(graph.names, graph.sfreq, graph.samples)
    band = np.digitize(np.fft.rfftfreq(graph.samples, 1 / graph.sfreq), EDGES)
    spectrum, other = np.fft.rfft(windows.astype(float)), np.fft.rfft(stand_ins.astype(float))

    def score(present: Tensor) -> Tensor:
        kept = present.numpy().reshape(-1, *spectrum.shape[:2], len(BANDS))[..., band]
        mixed = np.fft.irfft(np.where(kept, spectrum, other), graph.samples)
        mixed = mixed.reshape(-1, *windows.shape[1:])
        inputs = {name: torch.from_numpy(v).to(device) for name, v in extract(mixed).items()}
        ends = torch.arange(1, len(mixed) + 1, device=device)
        block = pad(network.encode(network.scale(inputs)), ends, ends.clamp(max=1), network.context)
        return network.decide(*block).windows[:, -1].softmax(-1)[..., 1].cpu()

    everyone = torch.ones(len(windows), windows.shape[1] * len(BANDS))
    at_once = max(1, 32 // len(windows))
    values = ShapleyValueSampling(score).attribute(
        everyone, n_samples=1, perturbations_per_eval=at_once
    )
    return values.numpy().reshape(len(windows), -1, windows.shape[1], len(BANDS))


def _gate(network: Network, recordings: Sequence[CachedRecording]) -> float:
    if (adtf := getattr(network, "adtf", None)) is None:
        return np.nan
    gates: list[Tensor] = []
    with adtf.register_forward_hook(lambda _module, _inputs, gate: gates.append(gate.mean(1))):
        predict(network, recordings)
    return torch.cat(gates).mean().item()
