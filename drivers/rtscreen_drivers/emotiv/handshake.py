"""From an open connection to Cortex to a subscribed session with one headset."""

import logging
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from rtscreen.errors import UserError
from rtscreen_drivers.emotiv.cortex import Cortex, Refused

APPROVAL, SCAN, CONNECTING = 60.0, 25.0, 30.0  # seconds that each may take
PAUSE = 0.25
NO_QUOTA = -32019
_WARNINGS = {
    10: "access was refused in EMOTIV Launcher. Approve the app there.",
    **dict.fromkeys(
        (100, 101, 102, 113),
        "the headset does not connect. Charge it, bring it nearer, and switch it off and on.",
    ),
    112: "the headset's settings do not work over Bluetooth. Use its USB receiver, or 128 Hz.",
}


class Account(NamedTuple):
    clientId: str
    clientSecret: str

    def __repr__(self) -> str:
        return "Account(...)"


def authorise(cortex: Cortex, account: Account, debit: int = 0) -> str:
    """Return a token. `debit` moves sessions from the licence to this computer."""
    deadline = time.monotonic() + APPROVAL
    if not cortex.call("requestAccess", **account._asdict())["accessGranted"]:
        logging.getLogger("rtscreen").warning("Approve this app in EMOTIV Launcher.")
        while not cortex.call("hasAccessRight", **account._asdict())["accessGranted"]:
            _pause(cortex, deadline, "the app was not approved. Approve it in EMOTIV Launcher.")
    granted = cortex.call("authorize", **account._asdict(), debit=debit)
    if granted.get("warning"):
        raise UserError("Emotiv's terms are not accepted yet. Accept them in EMOTIV Launcher.")
    return granted["cortexToken"]


def connect_headset(cortex: Cortex, wanted: str | None, wiring: Mapping[str, str]) -> Any:
    """Connect the headset and return its description. With two to choose from, refuse."""
    deadline = time.monotonic() + SCAN
    headset = _find(cortex, wanted)
    if not headset:  # only now, since a scan disturbs the streams that are running
        cortex.call("controlDevice", command="refresh")
    while not headset:
        which = f"no headset {wanted}" if wanted else "no headset"
        _pause(cortex, deadline, f"Cortex finds {which}. Switch it on, and plug in its receiver.")
        headset = _find(cortex, wanted)
    name = headset["id"]
    if headset["status"] == "discovered":
        if "FLEX" in name.upper() and not {"CMS", "DRL"} <= set(wiring):
            raise UserError(
                "say how the Flex is wired, as in --channels CMS=TP9,DRL=TP10,LA=Fp1,RA=Fp2, "
                "or connect it in EMOTIV Launcher first."
            )
        mappings: dict[str, Any] = {"mappings": wiring} if wiring else {}
        cortex.call("controlDevice", command="connect", headset=name, **mappings)
    elif wiring and dict(wiring) != headset.get("flexMappings", {}).get("mappings"):
        raise UserError(
            f"{name} is connected already, with other wiring. Disconnect it in EMOTIV Launcher, "
            "or leave the wires out of --channels."
        )
    deadline = time.monotonic() + CONNECTING
    while not (headset and headset["status"] == "connected"):
        _pause(cortex, deadline, _WARNINGS[100])
        headset = _find(cortex, name)
    return headset


def open_session(cortex: Cortex, account: Account, token: str, headset: str) -> tuple[str, str]:
    """Return the current token and the id of an active session, which raw EEG needs."""
    try:
        session = cortex.call("createSession", cortexToken=token, headset=headset, status="active")
    except Refused as error:
        if error.code != NO_QUOTA:
            raise
        token = authorise(cortex, account, debit=1)
        session = cortex.call("createSession", cortexToken=token, headset=headset, status="active")
    return token, session["id"]


def subscribe(cortex: Cortex, token: str, session: str) -> dict[str, list[Any]]:
    """Return the columns of each stream. A refusal arrives inside a successful reply."""
    reply = cortex.call("subscribe", cortexToken=token, session=session, streams=["eeg", "dev"])
    for failure in reply["failure"]:
        if failure["streamName"] == "eeg":
            raise Refused("the EEG stream", failure["code"])
    return {stream["streamName"]: stream["cols"] for stream in reply["success"]}


def _find(cortex: Cortex, wanted: str | None) -> Any:
    headsets = cortex.call("queryHeadsets")
    headsets = [
        headset for headset in headsets if not wanted or headset["id"].upper() == wanted.upper()
    ]
    if len(headsets) > 1:
        names = ", ".join(headset["id"] for headset in headsets)
        raise UserError(
            f"Cortex finds {len(headsets)} headsets: {names}. Choose one with --serial."
        )
    return headsets[0] if headsets else None


def _pause(cortex: Cortex, deadline: float, too_late: str) -> None:
    if time.monotonic() > deadline:
        raise UserError(too_late)
    message = cortex.next(PAUSE) or {}
    if why := _WARNINGS.get(message.get("warning", {}).get("code")):
        raise UserError(why)
