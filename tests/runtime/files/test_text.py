"""Text files: as spreadsheets save them, and as each device's program does."""

import re

import numpy as np
import pytest

import rtscreen
from rtscreen import Overrides, UserError
from rtscreen.events import Mark
from rtscreen.files import open_recording
from rtscreen.files.tables import number, read_table
from tests.support.formats import csv_lines
from tests.support.signals import FRONTAL, eeg, of
from tests.support.sources import microvolts

SAMPLES = eeg(3).round(3)
CLEAN = "\n".join(csv_lines(SAMPLES)) + "\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEAD, BODY = CLEAN.split("\n", 1)
LINES = CLEAN.splitlines(keepends=True)
SAVED = {
    "semicolons and decimal commas": GERMAN.encode(),
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', GERMAN).replace(";", ",").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "a byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "titles": f"Study 12,,,,\nRoom 3, bed 4\n,,,,\n{CLEAN}".encode(),
    "empty rows": f"\n{HEAD}\n\n{BODY}".replace("\n2.000", "\n,,,,\n\n2.000").encode(),
    "empty columns": CLEAN.replace("\n", ",,,\n").encode(),
    "a second header and a remark": "".join(
        [*LINES[:600], LINES[0], *LINES[600:], "End\n"]
    ).encode(),
    "spaces and capitals": f"{HEAD.upper()}\n{BODY}".replace(",", " , ").encode(),
    "a row of dashes": f"{HEAD}\n,-,-,-,\n{BODY}".encode(),
    "a row with the unit of time alone": f"{HEAD}\ns,-,-,-,\n{BODY}".encode(),
    "a row of units": f"time,Fp1,Fz,Fp2,marker\ns,µV,µV,µV,\n{BODY}".encode(),
}


def written(folder, name, title, rows, separator=","):
    lines = [separator.join(map(str, row)) for row in rows]
    (folder / name).write_text("\n".join([*title, *lines]) + "\n")
    return folder / name


@pytest.mark.parametrize("way", SAVED)
def test_a_spreadsheets_way_of_saving_changes_nothing(tmp_path, way):
    (file := tmp_path / "a.csv").write_bytes(SAVED[way])
    facts = rtscreen.inspect(file)
    assert (facts.eeg_channels, facts.sfreq, facts.gaps, facts.markers) == (FRONTAL, 256, [], 1)
    np.testing.assert_allclose(microvolts(file), SAMPLES, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace(".", ","), "labels above.*semicolons"),
        ("".join([*LINES[:500], "2.0,1,2,3,,4\n", *LINES[500:]]), "more cells"),
        ("".join([*LINES[:500], "2.0,1,2x,3,\n", *LINES[500:]]), "'2x'.*Fz.*row 500"),
        (GERMAN.replace(";-", ";-1."), "'-1.229,758' for a number"),
        (f"{HEAD}\n0,#DIV/0!,5,2,\n{BODY}", "'#DIV/0!'.*Fp1.*row 1"),
        (CLEAN + "Total,812.5,-90.1,44.0,\n", "'Total' for a number"),
        ("".join([LINES[0], *LINES[:0:-1]]), "backwards.*Sort"),
        (CLEAN.replace(" (uV)", ""), "--unit"),
        ("Fp1 (uV),Fp2 (uV)\n" + "1.5,2.5\n" * 9, "--sfreq"),
        ("time,Fp1 (uV),Fp2 (uV)\n" + "3 May 12h,1.5,2.5\n" * 9, "no times"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, text, words):
    (file := tmp_path / "a.csv").write_text(text, "utf-8")
    with pytest.raises(UserError, match=words):
        open_recording(file)


@pytest.mark.parametrize("missing", ["", "NaN", "#N/A"])
def test_a_missing_value_is_a_break(tmp_path, missing):
    rows = SAMPLES.astype(object)
    rows[256, 1] = missing
    facts = rtscreen.inspect(
        written(tmp_path, "a.csv", ["Fp1,Fz,Fp2"], rows), Overrides(None, "uV", 256)
    )
    assert [(gap.start, gap.cause) for gap in facts.gaps] == [(1, "invalid")]


@pytest.mark.parametrize(
    ("label", "spell", "sfreq"),
    [
        ("Timestamp", lambda t: f"{1.7e9 + t:.3f}", None),
        ("timestamp", lambda t: f"{1.7e12 + t * 1e3:.0f}", None),
        ("time_ms", lambda t: f"{t * 1e3:.2f}", None),
        ("Time", lambda t: f"{t * 1e3:.2f}", None),
        ("time", lambda t: f"{t * 256:.0f}", 256),
        ("Elapsed Time (s)", str, None),
        ("Time:256Hz", str, None),
        ("time", lambda t: f"{46000.5 + t / 86400:.10f}", None),
        (
            "TimeStamp",
            lambda t: f"01/02/2024 {'23:59' if t < 1 else '00:00'}:{(59 + t) % 60:06.3f}",
            None,
        ),
    ],
)
def test_any_clock_gives_the_rate_and_the_gap(tmp_path, label, spell, sfreq):
    times = np.r_[:512, 640:896] / 256
    rows = [(spell(time), *row) for time, row in zip(times, SAMPLES, strict=True)]
    file = written(tmp_path, "a.csv", [f"{label},Fp1,Fz,Fp2"], rows)
    facts = rtscreen.inspect(file, Overrides(unit="uV", sfreq=sfreq))
    assert facts.sfreq == 256
    assert [(g.start, g.seconds) for g in facts.gaps] == [pytest.approx((2, 0.5), abs=0.002)]


def test_markers_follow_a_rate_that_is_given(tmp_path):
    rows = [(*row, 7 * (i in (250, 251))) for i, row in enumerate(SAMPLES)]
    file = written(tmp_path, "a.csv", ["Fp1,Fz,Fp2,Trigger"], rows)
    marks = of(Mark, rtscreen.screen(file, "none", overrides=Overrides(None, "uV", 125)))
    assert [(mark.start, mark.text) for mark in marks] == [(2, "7")]


def test_modma_is_raw_counts_whose_negatives_may_be_unsigned(tmp_path):
    values = (SAMPLES * 1000).astype(int) + np.array([4_000_000, -4_000_000, 0])
    rows = np.c_[values % 2**32, np.ones((len(values), 5), int)]
    file = written(tmp_path, "02010001_still.txt", [], rows, " ")
    layout = open_recording(file).layout
    assert (layout.names, layout.sfreq, layout.calibrated) == (("Fp1", "Fpz", "Fp2"), 250, False)
    np.testing.assert_array_equal(microvolts(file), values)


WIDE = np.tile(SAMPLES, 3)[:, :8]
EXPORTS = {  # the title, a row, the device, the rate, the first channel
    "g.Pype": (
        ["# device: UB-1", "Time, Ch01, Ch02, Ch03"],
        lambda i, x: (i / 250, *x[:3]),
        "g.tec",
        250,
        "Ch01",
    ),
    "an old OpenBCI GUI": (
        ["%OpenBCI Raw EEG Data", "%", "%Sample Rate = 250.0 Hz", "%First Column = SampleIndex"],
        lambda i, x: (i % 256, *x, 0.0, 0.0, 1.0, "18:51:16.059"),
        *("OpenBCI Cyton", 250, "EXG Channel 0"),
    ),
    "an old Emotiv program": (
        ["title:a, sampling:128, labels:COUNTER INTERPOLATED AF3 F7 RAW_CQ, chan:5"],
        lambda i, x: (i % 129, 0, *x[:2], 0),
        *("Emotiv", 128, "AF3"),
    ),
    "Unicorn Recorder, bare": (
        [],
        lambda i, x: (*x, *[0.5] * 6, 90, i + 1, 1),
        "g.tec Unicorn",
        250,
        "Fz",
    ),
    "BrainFlow's Unicorn": (
        [],
        lambda i, x: (*x, *[0.5] * 6, 90, i + 1, 1, 1.7e9 + i / 250, 0),
        "g.tec Unicorn",
        250,
        "Fz",
    ),
    "BrainFlow's Cyton": (
        [],
        lambda i, x: (i % 256, *x, *[0] * 13, 1.7e9 + i / 250, 0),
        "OpenBCI Cyton",
        250,
        "#1",
    ),
    "BrainFlow's Cyton, through pandas": (
        ["," + ",".join(map(str, range(24)))],
        lambda i, x: (i, i % 256, *x, *[0] * 13, 1.7e9 + i / 250, 0),
        *("OpenBCI Cyton", 250, "#1"),
    ),
    "BrainFlow's Muse": (
        [],
        lambda i, x: (i // 12, *x[:4], 0, 1.7e9 + i / 256, 0),
        "Muse",
        256,
        "TP9",
    ),
}


@pytest.mark.parametrize("program", EXPORTS)
def test_a_devices_export_needs_no_options(tmp_path, program):
    title, row, *expected = EXPORTS[program]
    file = written(tmp_path, "a.csv", title, [row(i, values) for i, values in enumerate(WIDE)])
    facts = rtscreen.inspect(file)
    assert [facts.device, facts.sfreq, facts.eeg_channels[0], facts.gaps] == [*expected, []]
    found = microvolts(file)
    np.testing.assert_allclose(found, WIDE[:, : found.shape[1]])


def test_a_board_is_not_known_by_its_width_alone(tmp_path):
    rows = [(i % 256, *x[:4], 90, 1.7e9 + i / 250, 0) for i, x in enumerate(WIDE)]
    file = written(tmp_path, "a.csv", [], rows, "\t")
    with pytest.raises(UserError, match="--channels"):
        open_recording(file)
    np.testing.assert_allclose(microvolts(file, Overrides(("2=O1", "3=O2"))), WIDE[:, :2])


def test_mind_monitors_events_are_markers_and_no_samples(tmp_path):
    rows = [(f"2024-01-02 10:00:{i / 256:06.3f}", *x[:4] + 800, 1) for i, x in enumerate(WIDE)]
    rows.insert(256, (rows[256][0], *[""] * 5, "/muse/elements/blink"))
    title = ["TimeStamp,RAW_TP9,RAW_AF7,RAW_AF8,RAW_TP10,HeadBandOn,Elements"]
    file = written(tmp_path, "a.csv", title, rows)
    facts, (mark,) = rtscreen.inspect(file), of(Mark, rtscreen.screen(file, "none"))
    assert (facts.seconds, facts.gaps, mark.start) == (3, [], 1)


def test_a_table_is_found_under_its_title(tmp_path):
    (file := tmp_path / "a.csv").write_text(
        "Cohort;\n\nFile;PHQ_9\na,b.edf; 1,5\n;\nc.edf", "utf-8-sig"
    )
    first, second = read_table(file, ("file", "phq-9"))
    assert (first.line, first.cells["file"], number(first.cells["phq 9"])) == (4, "a,b.edf", 1.5)
    assert second.cells == {"file": "c.edf", "phq 9": ""}
    with pytest.raises(UserError, match="label"):
        read_table(file, ("file", "label"))
