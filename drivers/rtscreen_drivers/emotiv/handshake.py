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


def wiring_of(headset: Any) -> dict[str, str]:
    """Return the site of each wire of a Flex. Cortex has spelt the field in two ways."""
    stated = headset.get("flexMappings") or headset.get("flexMapping") or {}
    return dict(stated.get("mappings") or {})


def connect_headset(cortex: Cortex, wanted: str | None, wiring: Mapping[str, str]) -> Any:
    """Connect the headset and return its description. With two to choose from, refuse."""
    deadline = time.monotonic() + SCAN
    headset = _find(cortex, wanted)
    if not headset:  # only now, since a scan disturbs the streams that are running
        cortex.call("controlDevice", command="refresh")
    while not headset:
        which = f"no headset {wanted}" if wanted else "no headset"
        absent = f"Cortex finds {which}. Switch it on, and plug in its receiver."
        if not wanted and (virtual := [h["id"] for h in _list(cortex) if h.get("isVirtual")]):
            absent += f" To rehearse with a virtual one, name it: --serial {virtual[0]}."
        _pause(cortex, deadline, absent)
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
    elif wiring and dict(wiring) != wiring_of(headset):
        raise UserError(
            f"{name} is connected already, with other wiring. Disconnect it in EMOTIV Launcher, "
            "or leave the wires out of --channels."
        )
    deadline = time.monotonic() + CONNECTING
    while not (headset and headset["status"] == "connected"):
        _pause(cortex, deadline, _WARNINGS[100])
        headset = _find(cortex, name)
    return headset


def open_session(cortex: Cortex, token: str, headset: str) -> str:
    """Return the id of a session that is not active yet, and so costs nothing."""
    return cortex.call("createSession", cortexToken=token, headset=headset, status="open")["id"]


def activate(cortex: Cortex, account: Account, token: str, session: str) -> str:
    """Spend one of the licence's sessions, which raw EEG needs. Return the current token."""
    try:
        cortex.call("updateSession", cortexToken=token, session=session, status="active")
    except Refused as error:
        if error.code != NO_QUOTA:
            raise
        token = authorise(cortex, account, debit=1)
        cortex.call("updateSession", cortexToken=token, session=session, status="active")
    return token


def subscribe(cortex: Cortex, token: str, session: str) -> dict[str, list[Any]]:
    """Return the columns of each stream. A refusal arrives inside a successful reply."""
    reply = cortex.call("subscribe", cortexToken=token, session=session, streams=["eeg", "dev"])
    for failure in reply["failure"]:
        if failure["streamName"] == "eeg":
            raise Refused("the EEG stream", failure["code"])
    return {stream["streamName"]: stream["cols"] for stream in reply["success"]}


def _list(cortex: Cortex) -> Any:
    return cortex.call("queryHeadsets", includeFlexMappings=True)


def _find(cortex: Cortex, wanted: str | None) -> Any:
    """Return the headset of this name, or else the only real one."""
    headsets = [
        headset
        for headset in _list(cortex)
        if (headset["id"].upper() == wanted.upper() if wanted else not headset.get("isVirtual"))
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
