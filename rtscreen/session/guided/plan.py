"""The timed phases of a guided session, from a TOML file."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.settings_file import read_toml
from rtscreen.stages.phases import BREAK, ScoredPhase
from rtscreen.values import Value

SHIPPED = Path(__file__).parent / "plans"


class Phase(Value, frozen=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    seconds: Annotated[float, Meta(ge=1, le=86_400)]
    prompt: str = ""
    scored: bool = True
    audio: bool = False  # plays the file given as --audio
    condition: Annotated[str, Meta(max_length=120)] = ""  # as a set-up names it; by default, `name`

    @property
    def marker(self) -> str:
        """The text that marks its start in the recording."""
        if not self.scored:
            return BREAK + self.name
        return ScoredPhase(self.name, self.condition or self.name).marker


class Plan(Value, frozen=True):
    phase: Annotated[tuple[Phase, ...], Meta(min_length=1, max_length=1000)]
    counterbalance: tuple[str, str] | None = None  # these two swap for even participant numbers


def load_phases(plan: str | Path, participant: str | None) -> tuple[Phase, ...]:
    """Return the phases of a shipped plan or of a file, in this participant's order."""
    shipped = sorted(path.stem for path in SHIPPED.glob("*.toml"))
    path = SHIPPED / f"{plan}.toml" if plan in shipped else Path(plan)
    if not path.is_file():
        raise UserError(f"there is no plan {plan}. Give a TOML file, or {' or '.join(shipped)}.")
    try:
        parsed = msgspec.convert(read_toml(path, "the plan"), Plan)
    except ValueError as error:
        raise UserError(f"the phases in {plan} are not valid: {error}.") from error
    phases, names = list(parsed.phase), [phase.name for phase in parsed.phase]
    if len({p.marker for p in phases if p.scored}) > len({p.name for p in phases if p.scored}):
        raise UserError(f"in {plan}, two phases of one name have different conditions. Rename one.")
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
    return tuple(phases)
