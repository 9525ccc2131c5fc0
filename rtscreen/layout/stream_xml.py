"""The XML stream description that LSL and XDF share."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import msgspec

from rtscreen.errors import UserError
from rtscreen.escaping import printable
from rtscreen.layout.header import Column, Header, Layout
from rtscreen.layout.resolve import check_header_size, check_width

LAYOUT_VERSION = 1


def describe(header: Header, layout: Layout) -> Element:
    """Build a `desc` element that any LSL tool can read, with our layout inside it."""
    desc = Element("desc")
    channels = SubElement(desc, "channels")
    for column in header.columns:
        channel = SubElement(channels, "channel")
        for field, text in msgspec.structs.asdict(column).items():
            SubElement(channel, field).text = printable(text)
    stated = {"model": layout.device, "serial_number": header.serial}
    if any(stated.values()):
        acquisition = SubElement(desc, "acquisition")
        for field, value in stated.items():
            if value:
                SubElement(acquisition, field).text = printable(value)
    if layout.reference:
        SubElement(SubElement(desc, "reference"), "label").text = printable(layout.reference)
    ours = SubElement(desc, "rtscreen")
    SubElement(ours, "version").text = str(LAYOUT_VERSION)
    SubElement(ours, "layout").text = msgspec.json.encode(layout).decode()
    return desc


def read_header(xml: str | bytes) -> Header:
    """Parse the header from a stream's `info` document."""
    check_header_size("the stream", len(xml))
    try:
        info = ElementTree.fromstring(xml)
        count = int(info.findtext("channel_count", ""))
        sfreq = float(info.findtext("nominal_srate") or 0)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"the stream's description is damaged: {error}.") from error
    name = info.findtext("name", "")
    check_width(name, count)
    columns = tuple(
        Column(*(channel.findtext(field, "") for field in ("label", "unit", "type")))
        for channel in info.iterfind("desc/channels/channel")
    )
    if len(columns) != count:  # nothing says which columns these labels belong to
        units = {column.unit for column in columns}
        columns = (Column(unit=units.pop() if len(units) == 1 else ""),) * count
    maker = (info.findtext(f"desc/acquisition/{field}") for field in ("manufacturer", "model"))
    return Header(
        name,
        sfreq or None,
        columns,
        type=info.findtext("type", ""),
        device=" ".join(filter(None, maker)) or None,
        layout=_read_layout(info, name, count),
        origin=f"{name} {info.findtext('source_id', '')}",
        serial=info.findtext("desc/acquisition/serial_number") or None,
        reference=_read_reference(info),
    )


def _read_reference(info: Element) -> str | None:
    for reference in (*info.iterfind("desc/reference"), *info.iterfind("desc/*/reference")):
        if reference.findtext("common_average", "").strip().lower() in ("yes", "true", "1"):
            return "average"
        labels = [(label.text or "").strip() for label in reference.iterfind("label")]
        if text := "+".join(filter(None, labels)) or (reference.text or "").strip():
            return text
    own = {(each.text or "").strip() for each in info.iterfind("desc/channels/channel/reference")}
    return " and ".join(sorted(own - {""})) or None


def _read_layout(info: Element, name: str, count: int) -> Layout | None:
    ours = info.find("desc/rtscreen")
    if ours is None:
        return None
    if ours.findtext("version") != str(LAYOUT_VERSION):
        raise UserError(f"{name} comes from a newer rtscreen. Upgrade rtscreen to read it.")
    try:
        layout = msgspec.json.decode(ours.findtext("layout", ""), type=Layout)
    except msgspec.DecodeError as error:
        raise UserError(f"the description of {name} is damaged: {error}.") from error
    if not all(0 <= column < count for column in layout.columns):
        raise UserError(f"the description of {name} is damaged: it names a missing column.")
    if layout.counter and min(layout.counter.step, layout.counter.samples_per_count) < 1:
        raise UserError(f"the description of {name} is damaged: its counter does not count.")
    return layout
