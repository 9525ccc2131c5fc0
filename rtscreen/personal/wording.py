"""What a calibration tells the operator."""

from rtscreen.personal.artefacts import Artefacts
from rtscreen.personal.blocks import FEWEST_BLOCKS, FEWEST_SECONDS
from rtscreen.personal.examples import CHANGE_SECONDS
from rtscreen.personal.held_out import FEWEST_ONE_WAY, Tested
from rtscreen.stages.graph import GraphSettings

_ALIKE = "Ask the person to hold the eyes, jaw and forehead alike in both, and record again."
OUTSIDE_THE_RHYTHMS = (
    "The conditions differ mainly below 4 Hz or above 20 Hz, where blinks and muscle lie, and not "
    f"in the rhythms between. {_ALIKE}"
)


def outcome(tested: Tested, names: tuple[str, str], artefacts: Artefacts) -> str:
    figures = f"AUC {tested.auc:.2f}, and right in {tested.right} of {len(tested.aucs)} pairs"
    if not tested.separates:
        return (
            f"The model did not beat chance on blocks that it had not seen: {figures}; it needs "
            f"{tested.least_auc:.2f} and {tested.least_right}. Check the electrodes, and record "
            "more blocks or conditions that differ more."
        )
    if tested.drifts:
        return (
            "The model did not beat chance where the conditions change back, so it may have learnt "
            "a slow drift. Let the electrodes settle, and record more blocks."
        )
    sentences = [f"The model tells {names[1]} from {names[0]} in unseen blocks: {figures}."]
    if artefacts.kinds:
        sentences.append(
            f"The conditions also differ in {_where(artefacts)}, so the model and its test do "
            "without what is affected, and read only 4-20 Hz."
        )
    if not tested.turn_aucs:
        sentences.append(
            "No recording returns to its first condition, so the test cannot tell the state from "
            "anything else that goes with the time or the visit."
        )
    return " ".join(sentences)


def mainly_artefacts(artefacts: Artefacts, tested: Tested | None) -> str:
    rest = "too little signal is left to test"
    if tested:
        rest = f"the model did not beat chance (AUC {tested.auc:.2f})"
    return (
        f"The conditions differ mainly in {_where(artefacts)}. Without what is affected, {rest}. "
        + _ALIKE
    )


def network_would_learn(artefacts: Artefacts, recipe: str) -> str:
    return (
        f"The conditions differ in {_where(artefacts)}, which the recipe {recipe} would learn. "
        "Leave out --recipe: the covariance model passes without what is affected."
    )


def too_few(names: tuple[str, str], blocks: tuple[int, int], graph: GraphSettings) -> str:
    seconds = max(FEWEST_SECONDS, graph.seconds)
    learning = graph.learning_seconds
    return (
        f"There are too few clean blocks for a test: {blocks[0]} of {names[0]} and {blocks[1]} of "
        f"{names[1]}. It needs {FEWEST_BLOCKS} of each that take turns in one recording, or "
        f"{FEWEST_ONE_WAY} of each over several; each with {seconds:g} s of clean signal after its "
        f"first {CHANGE_SECONDS:g} s. Blocks of one condition that follow each other count as one, "
        "since a drift would tell them from the rest."
        + f" This recipe also spends the first {learning:g} s on its ICA."
        * bool(learning)
    )


def _where(artefacts: Artefacts) -> str:
    found = (("blinks", artefacts.blinks), ("muscle", artefacts.muscle))
    return " and ".join(f"{kind} (at {', '.join(names)})" for kind, names in found if names)
