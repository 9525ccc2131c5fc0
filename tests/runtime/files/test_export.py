import stat

import mne
import mne_bids
import numpy as np
import pytest

import rtscreen
from rtscreen import UserError
from rtscreen.events import Gap, Mark
from rtscreen.exporting import FORMATS, export
from rtscreen.layout.chunk import join
from tests.support.formats import xdf_stream
from tests.support.processes import assert_refused, cli
from tests.support.signals import FRONTAL, eeg, of, stamped, write_edf, write_xdf

WHOLE = stamped(eeg(7)[:1700], start=0.0)
KEPT = np.r_[:512, 640:1700]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    signal = xdf_stream(1, WHOLE.samples[KEPT], WHOLE.stamps[KEPT])
    (folder / "a.xdf").write_bytes(b"XDF:" + signal + xdf_stream(2, ["=1+1, ü"], [4.0], ()))
    options = {"model": "none", "speed": 100, "participant": "P-07", "out": folder / "s"}
    with rtscreen.run(file=folder / "a.xdf", **options) as session:
        list(session)
    return session.folder


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["edf", "bdf", "bids"])
def test_mne_reads_the_samples_the_gap_and_the_marker_back(session, format):
    path = export(session, format)
    if format == "bids":
        raw = mne_bids.read_raw_bids(mne_bids.get_bids_path_from_fname(path), verbose="error")
        assert path.name.startswith("sub-P07_")
    else:
        raw = mne.io.read_raw(path, verbose="error")
    assert (raw.ch_names, raw.info["sfreq"]) == (list(FRONTAL), 256)
    np.testing.assert_allclose(raw.get_data().T[KEPT] * 1e6, WHOLE.samples[KEPT], atol=0.002)
    notes = [(n["onset"], n["duration"], n["description"].lstrip("'")) for n in raw.annotations]
    assert notes[:2] == [(2, 0.5, "BAD_ACQ_SKIP"), (4, 0, "=1+1, ü")]
    assert [(gap.start, gap.seconds) for gap in rtscreen.inspect(path).gaps] == [(2, 0.5)]
    with pytest.raises(UserError, match="exists"):
        export(session, format)


@pytest.mark.posix
@pytest.mark.parametrize("name", ["a.edf", "a.csv"])
def test_an_export_is_private_and_screens_with_the_sessions_gap(session, tmp_path, name):
    path = export(session, out=tmp_path / name)
    assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    events = list(rtscreen.screen(path, "none"))
    assert [(gap.start, gap.seconds) for gap in of(Gap, events)] == [
        pytest.approx((2, 0.5), abs=1e-5)
    ]
    (mark,) = of(Mark, events)
    assert (mark.start, mark.text[0]) == (pytest.approx(4, abs=1e-5), "'" if "csv" in name else "=")


def test_a_wide_swing_is_not_rounded_away_nor_a_nan_made_a_zero(tmp_path):
    chunk = join([WHOLE.part(0, 512), WHOLE.part(512, 1024)])
    chunk.samples[:100] += 90_000
    chunk.samples[700, 1] = np.nan
    file = write_xdf(tmp_path / "a.xdf", chunk)
    raw = mne.io.read_raw(path := export(file), verbose="error")
    assert (path.name, list(raw.annotations.description)) == ("a-eeg.bdf", ["BAD_invalid"])
    chunk.samples[700, 1] = chunk.samples[699, 1]
    np.testing.assert_allclose(raw.get_data().T * 1e6, chunk.samples, atol=0.01)
    assert export(file, "csv").read_text().splitlines()[701].split(",")[2] == "nan"


def test_the_command_prints_the_file_or_one_refusal(session, tmp_path):
    assert cli("export", session, "--format", "csv", "--out", tmp_path).stdout.strip() == str(
        tmp_path / "eeg.csv"
    )
    assert_refused(cli("export", session, "--format", "mat"), "edf, bdf, bids, csv")


def test_a_loss_of_one_sample_survives_csv(tmp_path):
    rows = [f"{n},{a},{b}" for n, (a, b, _) in enumerate(WHOLE.samples) if n != 512]
    (file := tmp_path / "a.csv").write_text("\n".join(["sample number,Fp1,Fp2", *rows]))
    path = export(file, "csv", overrides=rtscreen.Overrides(unit="uV", sfreq=256))
    assert [(gap.start, gap.seconds) for gap in rtscreen.inspect(path).gaps] == [(2, 1 / 256)]


@pytest.mark.posix
def test_a_files_name_goes_into_no_export_and_all_that_is_written_is_private(tmp_path):
    (out := tmp_path / "out").mkdir(mode=0o755)
    for visit, seconds in enumerate((4, 5)):
        (tmp_path / str(visit)).mkdir()
        file = write_edf(tmp_path / str(visit) / "Jane Roe.edf", eeg(seconds, seed=visit))
        for format in FORMATS:
            export(file, format, out)
        export(file, "bids", out, participant="P1-1")
    export(file, "bids", out, participant="P11")
    assert (len(list(out.glob("sub-P1x1/ses-*"))), len(list(out.glob("sub-P11/*")))) == (2, 1)
    for path in out.rglob("*"):
        content = path.read_bytes() if path.is_file() else b""
        assert b"jane" not in (bytes(path.relative_to(out)) + content).lower()
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    with pytest.raises(UserError, match="exists"):
        export(file, "bids", out, participant="P11")
