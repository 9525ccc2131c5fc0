"""What is on LSL, and which models fit it."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from rtscreen.bundle.archive import Bundle, read_bundle, shipped
from rtscreen.errors import UserError
from rtscreen.events import VERSION
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.layout.resolve import resolve
from rtscreen.sources.discovery import describe, look
from rtscreen.sources.liblsl import pylsl
from rtscreen.sources.network import configure
from rtscreen.stages.graph import Graph

WAIT = 1.0  # seconds for every sender to answer


class StreamFacts(msgspec.Struct, tag="stream"):
    name: str
    stream_type: str
    channels: int
    sfreq: float
    host: str
    device: str | None = None
    eeg_channels: tuple[str, ...] = ()
    models: list[str] = []  # those that fit
    misfits: dict[str, str] = {}  # why each of the others does not
    problem: str | None = None  # why it cannot be read as EEG
    version: int = VERSION


def streams(
    model: str | Path | Sequence[str | Path] = (),
    *,
    peer: str | Sequence[str] = (),
    overrides: Overrides = NO_OVERRIDES,
) -> list[StreamFacts]:
    """List every stream, and say whether `model` or the shipped ones fit it. No sample is read."""
    configure([peer] if isinstance(peer, str) else peer)
    models = [model] if isinstance(model, str | Path) else model or shipped()
    bundles = [read_bundle(name) for name in models if name != "none"]
    with ThreadPoolExecutor(16) as pool:  # a frozen sender takes seconds to give up on
        listed = pool.map(lambda stream: _facts(stream, bundles, overrides), look(WAIT))
        return sorted(listed, key=lambda facts: (facts.name, facts.host))


def _facts(stream: pylsl.StreamInfo, bundles: list[Bundle], overrides: Overrides) -> StreamFacts:
    facts = StreamFacts(
        stream.name(),
        stream.type(),
        stream.channel_count(),
        stream.nominal_srate(),
        stream.hostname(),
    )
    if stream.channel_format() == pylsl.cf_string:
        facts.problem = "it holds text: record it with --markers."
        return facts
    try:
        layout = resolve(describe(stream)[1], overrides)
    except UserError as error:
        facts.problem = str(error)
        return facts
    facts.device, facts.eeg_channels = layout.device, layout.names
    for bundle in bundles:
        try:
            Graph(bundle.manifest.graph, layout)
        except UserError as error:
            facts.misfits[bundle.name] = str(error)
        else:
            facts.models.append(bundle.name)
    return facts
