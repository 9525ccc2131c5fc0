import pytest

from rtscreen.errors import UserError
from rtscreen.layout.electrodes import pick, read_label
from rtscreen.layout.header import Column, Header, Overrides
from rtscreen.layout.resolve import resolve
from rtscreen.layout.units import microvolts
from tests.support.signals import plain_header


@pytest.mark.parametrize(
    ("label", "name", "reference"),
    [
        ("T3", "T7", None),
        ("O1..", "O1", None),
        ("EEG FP1-REF", "Fp1", None),
        ("EEG_TP9", "TP9", None),
        ("EEG.AF3", "AF3", None),
        ("EEG Fp1-LE", "Fp1", "linked ears"),
        ("C3-A2", "C3", "A2"),
        ("F4_M1", "F4", "M1"),
        ("Fz_EEG", "Fz", None),
        ("Fpz-Cz", "Fpz-Cz", None),
    ],
)
def test_labels_are_read_as_sites(label, name, reference):
    assert read_label(label) == (name, reference)


@pytest.mark.parametrize(
    "label", ["CQ_AF3", "AF3_CQ", "AF3/theta", "EEG 23A-23R", "ECG", "", "Fp1-X9"]
)
def test_other_labels_are_no_sites(label):
    assert read_label(label) is None


@pytest.mark.parametrize(
    ("unit", "worth"),
    [
        *((unit, 1) for unit in ("µV", "μV", "uV", "UV", "microvolts", "-6", "?V")),
        *((unit, 1e6) for unit in ("V", "volts", "0")),
        ("mV", 1e3),
        *((unit, None) for unit in ("", "n/a", "uS", "degC", "rev")),
    ],
)
def test_units(unit, worth):
    assert microvolts(unit) == worth


def test_an_electrode_outranks_its_stand_in():
    assert pick(["Fz", "Fpz"], [("Fpz", "Fz")]) == [1]
    assert pick(["Cz", "Fz"], [("Fpz", "Fz")]) == [1]


@pytest.mark.parametrize(
    ("names", "message"), [(["Fpz-Cz"], "no electrode Fpz"), (["Fpz", "Fpz"], "two channels")]
)
def test_an_electrode_is_never_guessed(names, message):
    with pytest.raises(UserError, match=message):
        pick(names, [("Fpz",)])


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        (("fp1", "-", "T3"), {"Fp1": 0, "T7": 2}),
        (("Fp1", "Fz", "Fp2", "-"), {"Fp1": 0, "Fz": 1, "Fp2": 2}),
        (("b=Fz", "3=Fp2"), {"a": 0, "Fz": 1, "Fp2": 2}),
    ],
)
def test_channels_can_be_named(channels, expected):
    layout = resolve(plain_header(["a", "b", "c", "Status"]), Overrides(channels))
    assert {electrode.name: electrode.column for electrode in layout.eeg} == expected


@pytest.mark.parametrize(
    ("header", "overrides", "message"),
    [
        (plain_header(unit=""), Overrides(), "--unit"),
        (plain_header(), Overrides(unit="furlongs"), "--unit"),
        (plain_header(sfreq=None), Overrides(), "--sfreq"),
        (plain_header(), Overrides(sfreq=float("nan")), "--sfreq"),
        (plain_header(), Overrides(mains=55), "50 or 60"),
        (plain_header(), Overrides(("Fp1",)), "1 names"),
        (plain_header(["ECG"]), Overrides(), "no EEG channel"),
        (Header("wide", 250, (Column(),) * 2000), Overrides(), "limit is 1024"),
    ],
)
def test_what_is_missing_is_asked_for(header, overrides, message):
    with pytest.raises(UserError, match=message):
        resolve(header, overrides)
