"""The timed phases of a guided session, from a TOML file."""

import math
import re
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.personal.blocks import FEWEST_BLOCKS, Between, Rated, parse_rated
from rtscreen.settings_file import read_toml
from rtscreen.stages.phases import BREAK, ScoredPhase, condition_key
from rtscreen.values import Value

SHIPPED = Path(__file__).parent / "plans"

Key = Annotated[int, Meta(ge=0, le=9)]
Name = Annotated[str, Meta(pattern=r"^\w[\w -]{0,39}\Z")]  # of a column, and of a file


class Phase(Value, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    seconds: Annotated[float, Meta(ge=1, le=86_400)]
    prompt: str = ""
    scored: bool = True
    audio: bool | Annotated[int, Meta(ge=1, le=99)] = False  # which --audio it plays; true is 1
    condition: Annotated[str, Meta(max_length=120)] = ""  # as a set-up names it; by default, `name`
    rating: Name | None = None  # what the person is asked to rate, by one key
    scale: tuple[Key, Key] = (1, 9)  # the rating's lowest and highest value

    @property
    def marker(self) -> str:
        """The text that marks its start in the recording."""
        if not self.scored:
            return BREAK + self.name
        return ScoredPhase(self.name, self.condition or self.name).marker


LIVE = Phase("live", math.inf, "The blocks are over. The recording goes on.")


class Plan(Value, frozen=True):
    phase: Annotated[tuple[Phase, ...], Meta(min_length=1, max_length=1000)]
    counterbalance: tuple[str, str] | None = None  # these two swap for even participant numbers
    target: Name | None = None  # what a calibration learns
    between: tuple[str, str] | None = None  # its two conditions; the score is for the second
    rated: str | None = None  # or a rule that divides the blocks, such as "sleepiness >= 7"


class Lesson(NamedTuple):
    """What a calibration is to learn."""

    target: str
    contrast: Between | Rated


def load_plan(plan: str | Path, participant: str | None) -> Plan:
    """Read a shipped plan or a file, and put its phases in this participant's order."""
    shipped = sorted(path.stem for path in SHIPPED.glob("*.toml"))
    path = SHIPPED / f"{plan}.toml" if plan in shipped else Path(plan)
    if not path.is_file():
        raise UserError(
            f"there is no plan {plan}. Give a TOML file, or one of: {', '.join(shipped)}."
        )
    try:
        parsed = msgspec.convert(read_toml(path, "the plan"), Plan)
    except ValueError as error:
        raise UserError(f"the phases in {plan} are not valid: {error}.") from error
    phases, names = list(parsed.phase), [phase.name for phase in parsed.phase]
    if len({p.marker for p in phases if p.scored}) > len({p.name for p in phases if p.scored}):
        raise UserError(f"in {plan}, two phases of one name have different conditions. Rename one.")
    if any(phase.scale[0] >= phase.scale[1] for phase in phases):
        raise UserError(f"in {plan}, a `scale` must give its lowest value first, as in [1, 9].")
    if parsed.counterbalance:
        if any(names.count(name) != 1 for name in parsed.counterbalance):
            raise UserError(f"in {plan}, each name in `counterbalance` must be that of one phase.")
        if participant is None:
            raise UserError(
                f"the order of {plan} follows the participant's number: give --participant."
            )
        if int(re.findall(r"\d", participant)[-1]) % 2 == 0:
            a, b = map(names.index, parsed.counterbalance)
            phases[a], phases[b] = phases[b], phases[a]
    return replace(parsed, phase=tuple(phases))


def load_phases(plan: str | Path, participant: str | None) -> tuple[Phase, ...]:
    return load_plan(plan, participant).phase


def lesson_of(plan: Plan, name: str | Path) -> Lesson:
    """Say what the plan teaches. Refuse one that cannot pass, before anybody sits through it."""
    if not plan.target or bool(plan.between) == bool(plan.rated):
        raise UserError(
            f"the plan {name} does not say what to learn. Above its first phase, give it "
            'target = "workload", and either between = ["rest", "sums"] or '
            'rated = "sleepiness >= 7".'
        )
    if any(phase.name == LIVE.name for phase in plan.phase):
        raise UserError(f"in {name}, rename the phase {LIVE.name}: that one follows the plan.")
    if not plan.between:
        rated = parse_rated(plan.rated or "")
        key = condition_key(rated.rating)
        if sum(condition_key(p.rating or "") == key for p in plan.phase) < 2 * FEWEST_BLOCKS:
            raise UserError(
                f"{name} must ask for the rating {rated.rating} at least {2 * FEWEST_BLOCKS} "
                "times, once for each block."
            )
        return Lesson(plan.target, rated)
    if len(set(map(condition_key, plan.between))) < 2:
        raise UserError(f"in {name}, `between` must name two different conditions.")
    for condition in plan.between:
        key = condition_key(condition)
        count = sum(
            phase.scored and key in (condition_key(phase.name), condition_key(phase.condition))
            for phase in plan.phase
        )
        if count < FEWEST_BLOCKS:
            raise UserError(
                f"{name} has {count} scored phases of {condition}, and a calibration needs "
                f"{FEWEST_BLOCKS} of each condition, taking turns. Add some, or correct `between`."
            )
    return Lesson(plan.target, Between(*plan.between))
