"""How well a model's scores match the labels. Model cards and results folders both store this."""

from typing import TypeAlias

from msgspec import UNSET, Struct, UnsetType

PERSONAL = "personal"  # the key of a `PersonalTest` in a card's results
Interval: TypeAlias = list[float] | None  # the ends of a 95% interval; None if it is undefined


class Result(Struct, frozen=True, omit_defaults=True):
    """A typed result. Its JSON form leaves out the fields that do not apply."""


class Spread(Result, frozen=True):
    mean: float | None
    sd: float | None


class Proportion(Result, frozen=True):
    count: int
    of: int
    interval: Interval

    def __str__(self) -> str:
        bounds = " ({:.0%} to {:.0%})".format(*self.interval) if self.interval else ""
        return f"{self.count} of {self.of}{bounds}"


class PairedTest(Result, frozen=True):
    """One model's metric minus the reference model's. Holm's correction runs over the models."""

    difference: float | None
    interval: Interval
    p_bootstrap: float
    p_permutation: float
    p_bootstrap_holm: float | None = None
    p_permutation_holm: float | None = None


class Move(Result, frozen=True):
    """How far one change of equipment moved people's mean scores."""

    change: str
    mean_absolute: float
    mean_signed: float
    by_class: float  # the size of each class's signed move, averaged: the two cannot cancel
    flips: int  # scores that crossed the target's threshold
    count: int  # one to a person and label


class Challenge(Result, frozen=True):
    people: int
    seconds: float  # scored of each, on average
    moves: list[Move]
    left_out: list[str]  # the changes that the recordings' rate cannot hold

    @property
    def worst(self) -> Move:
        return max(self.moves, key=lambda move: move.mean_absolute)


class PersonalTest(Struct, frozen=True):
    """How one person's model did on blocks that it had not seen."""

    passed: bool
    message: str  # for the operator, with the remedy
    conditions: tuple[str, str]  # the score is for the second
    blocks: tuple[int, int]
    clean_seconds: tuple[float, float]
    auc: float | None = None  # the mean of `fold_aucs`; None with too few blocks
    fold_aucs: tuple[float, ...] = ()  # of each pair of blocks that was left out
    turn_aucs: tuple[float, ...] = ()  # of the last block of a pair and the first of the next
    artefacts: str | None = None  # in which the conditions differ: blinks, muscle or both


class Metrics(Result, frozen=True, kw_only=True):
    """The metrics of one set of scores. A metric that the labels cannot define is None."""

    count: int
    accuracy: float | None
    balanced_accuracy: float | None
    precision: float | None
    recall: float | None
    specificity: float | None
    f1: float | None
    f1_macro: float | None
    f1_weighted: float | None
    auc: float | None
    average_precision: float | None
    brier: float | None
    majority_baseline: float | None
    ppv: float | UnsetType | None = UNSET  # these two need a prevalence
    npv: float | UnsetType | None = UNSET
    confusion: list[list[int]]  # true labels by row, summed over the seeds
    intervals: dict[str, Interval]  # this and the next four are keyed by the metric's name
    by_seed: dict[str, Spread] = {}
    by_fold: dict[str, Spread] = {}
    by_person: dict[str, Spread] = {}
    against_reference: dict[str, PairedTest] = {}
    verdicts: dict[str, Proportion] = {}  # "given" and "right", if the set-up passed validation
    challenge: Challenge | None = None  # of a set-up's held-out people

    def __getitem__(self, name: str) -> float | None:
        return getattr(self, name)
