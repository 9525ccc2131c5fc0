"""LSL's configuration. By default LSL multicasts; ours speaks to this machine only."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rtscreen.errors import UserError
from rtscreen.sources.liblsl import pylsl

PORTS = 128  # from 16572 on, one to an outlet; an outlet beyond them cannot be found

_configured: str | None = None


def configuration(peers: Sequence[str] = (), *, network: bool = False) -> str:
    for peer in peers:
        # liblsl answers one bad value by dropping the whole configuration, and multicasts.
        if not re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?", peer):
            raise UserError(f"--peer is a host's name or IPv4 address, not {peer!r}.")
    scope = "" if network else "ResolveScope=machine\n"
    listen = "" if network or peers else "ListenAddress=127.0.0.1\n"
    return (
        f"[log]\nlevel=-3\n[multicast]\n{scope}{listen}[ports]\nIPv6=disable\nPortRange={PORTS}\n"
        "AllowRandomPorts=0\n"  # no firewall rule would cover one, and nobody could find it
        # One outlet answers the first query; the rest hear only the second, by default 0.5 s on.
        "[tuning]\nMulticastMinRTT=0.02\nUnicastMinRTT=0.1\n"
        f"[lab]\nKnownPeers={{{', '.join(['127.0.0.1', *peers])}}}\n"
    )


def configure(peers: Sequence[str] = (), *, network: bool = False) -> None:
    """Call before any other use of pylsl. The first call holds for the whole process."""
    global _configured
    text = configuration(peers, network=network)
    if _configured is None:
        pylsl.set_config_content(text)
        _configured = text
    elif (peers or network) and text != _configured:
        raise UserError("LSL is in use already; give peers or network at its first use.")


def open_outlet(info: pylsl.StreamInfo, buffered_seconds: int = 360) -> pylsl.StreamOutlet:
    try:
        return pylsl.StreamOutlet(info, max_buffered=buffered_seconds)
    except RuntimeError as error:
        raise UserError(
            f"LSL cannot publish {info.name()}: its {PORTS} ports on this machine are taken. "
            "End some senders, or publish from another computer."
        ) from error
