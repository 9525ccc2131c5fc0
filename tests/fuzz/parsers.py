"""Fuzzes the parsers that we wrote: each input must be read or refused, and soon.

python -m tests.fuzz.parsers TARGET -max_total_time=60      (needs atheris)
"""

import contextlib
import json
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rtscreen", "rtscreen_drivers"]):
    from rtscreen.errors import UserError
    from rtscreen.files import edf, open_recording, text, xdf  # noqa: F401
    from rtscreen.files.tables import read_table
    from rtscreen.files.text.sniff import sniff
    from rtscreen.layout.header import Overrides
    from rtscreen.layout.resolve import resolve
    from rtscreen.layout.stream_xml import read_header
    from rtscreen.stages.timeline import Timeline
    from rtscreen_drivers.emotiv.driver import Decoder
    from rtscreen_drivers.link import Broken

from tests.support.formats import csv_lines, xdf_stream
from tests.support.signals import FRONTAL, eeg, stamped, write_edf, write_xdf

COLUMNS = {
    "eeg": ["COUNTER", "INTERPOLATED", "AF3", "MARKERS"],
    "dev": [["AF3", "OVERALL"], "BatteryPercent"],
}


def recording(path):
    opened = open_recording(path, Overrides(unit="uV"))
    for _ in Timeline(opened.layout).runs(opened.chunks()):
        pass


def description(path):
    resolve(read_header(path.read_bytes()))


def cortex(path):
    try:
        message = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return
    if isinstance(message, dict):
        (decoder := Decoder(COLUMNS)).take(message, "EPOCX-1")
        with contextlib.suppress(Broken):
            decoder.flush()


def seeds(scratch):
    """By the name of the file that each target reads: the target, and its first inputs."""
    chunk = stamped(eeg(2, sfreq=64.0), 64.0)
    edf_plus = write_edf(
        scratch / "s.edf", chunk.samples, sfreq=64, annotations=[(1, "a")]
    ).read_bytes()
    ours = write_xdf(scratch / "s.xdf", chunk.part(0, 9)).read_bytes()
    theirs = xdf_stream(1, *chunk.part(0, 9)) + xdf_stream(2, ["a"], [1.0], (), offset=2.0)
    plain = "\n".join(csv_lines(chunk.samples[:6]))
    texts = (
        plain,
        "Title\n\n" + plain.replace(",", ";").replace(".", ","),
        "%OpenBCI Raw\n%Sample Rate = 250.0 Hz\n" + "1, 2.5, 3, 4, 5, 12:00:00.1\n" * 4,
        "sampling:128, labels:COUNTER INTERPOLATED AF3\n1,0,2\n2,0,3\n3,1,4\n",
        "TimeStamp,RAW_TP9,RAW_TP10,Elements\n1:00:00.00,1,2\n1:00:00.01,,,a\n1:00:00.01,1,2\n",
        "".join(f"{n}\t1\t2\t3\t4\t0\t1700000000.{n}\t0\n" for n in range(4)),
    )
    messages = (
        {"eeg": [1, 0, 4200.5, [{"label": "a"}]]},
        {"dev": [[4, 100], 80]},
        {"warning": {"code": 103, "message": {"headsetId": "EPOCX-1"}}},
    )
    start = ours.index(b"<info><name>")
    return {
        "edf": (recording, [edf_plus, edf_plus.replace(b"EDF+C", b"EDF+D")]),
        "xdf": (recording, [ours, b"XDF:" + theirs]),
        "csv": (recording, [text.encode() for text in texts]),
        "shape": (sniff, [text.encode() for text in texts]),
        "table": (lambda path: read_table(path, FRONTAL), [b'x\nFp1;Fz;Fp2\n"a";1,5;\n']),
        "xml": (description, [ours[start : ours.index(b"</info>", start) + 7]]),
        "cortex": (cortex, [json.dumps(message).encode() for message in messages]),
    }


def main():
    scratch = Path(tempfile.mkdtemp(prefix="rtscreen-fuzz-"))
    target, inputs = seeds(scratch)[sys.argv[1]]
    (corpus := scratch / "corpus").mkdir()
    for number, content in enumerate(inputs):
        (corpus / str(number)).write_bytes(content)
    path = scratch / f"a.{sys.argv[1]}"
    warnings.simplefilter("ignore")

    def one(content):
        path.unlink(missing_ok=True)  # truncating a file would wait for the disk
        path.write_bytes(content)
        with contextlib.suppress(UserError):
            target(path)

    options = ["-timeout=10", f"-artifact_prefix={scratch}/", *sys.argv[2:], str(corpus)]
    atheris.Setup([sys.argv[0], *options], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
