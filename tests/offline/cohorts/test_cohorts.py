"""Each loader, on files generated in its data set's layout."""

import os
import pickle
import struct
import zipfile

import h5py
import mne
import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from rtscreen.errors import UserError
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.cohorts.published.arrays import EPOC
from rtscreen_offline.cohorts.published.deap import ELECTRODES
from rtscreen_offline.crossval.protocols import PROTOCOLS
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.recipes.recipe import load_recipe
from tests.support.signals import FRONTAL, eeg, stamped, write_edf, write_xdf

DEPRESSION, EMOTION = ("depression",), ("arousal", "valence")


def table(folder, text, targets=DEPRESSION, encoding="utf-8", **options):
    (path := folder / "cohort.csv").write_bytes(text.encode(encoding))
    return load_cohort(path, targets, **options)


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def labels(cohort):
    assert cohort.problems == ()
    return [entry.labels for entry in cohort.entries]


def samples_of(entry):
    return np.vstack([chunk.samples for chunk in entry.open().chunks()])


CLEAN = "file,participant,label\ndata/a.edf,P1,1\nb.edf,P2,0\nc.edf,P1,1\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "Study\r\n\r\nFile;Participant;Label\r\n{};P1;MDD\r\n;;\r\n{};P2;HC\r\n{};p1;mdd",
            "utf-8-sig",
        ),
        ("file\tparticipant\tDepression\n{}\t P1\tYes\n{}\tP2\tno\n{}\tP1\t1,0", "utf-16"),
        ("file,participant,group\n{},P1,Depressed\n{},P2,non-depressed\n{},P1,TRUE", "utf-8"),
        ("file,participant,PHQ9\n{},P1,10\n{},P2,9\n{},P1,27", "utf-8"),
        ("file,participant,label (≥ 20)\n{},P1,20\n{},P2,19.5\n{},P1,31", "utf-8"),
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, text, encoding):
    expected = table(tmp_path, CLEAN)
    assert labels(expected) == [(1,), (0,), (1,)]
    found = table(tmp_path, text.format("data\\a.edf", "b.edf", "c.edf"), encoding=encoding)
    assert (found.entries, found.problems) == (expected.entries, ())


def test_a_workbook_reads_as_its_csv_does(tmp_path):
    rows = [["Study"], [], ["File", "Participant", "Label"], ["data/a.edf", "P1", 1.0]]
    path = workbook(
        tmp_path / "a.xlsx", [*rows, ["b.edf", "P2", False], [], ["c.edf", "P1", "yes"]]
    )
    assert load_cohort(path, DEPRESSION).entries == table(tmp_path, CLEAN).entries


def test_several_labels_come_by_name_or_by_a_stated_cutoff(tmp_path):
    text = "file,participant,stress,GAD-7,PHQ-9,MFI\na,1,low,10,4,61\nb,2,high,9,12,60"
    assert labels(table(tmp_path, text, ("anxiety", "depression", "stress"))) == [
        (1, 0, 0),
        (0, 1, 1),
    ]
    stated = table(tmp_path, text, ("fatigue",), label=["mfi>60"])
    assert labels(stated) == [(1,), (0,)]
    assert "> 60" in stated.cautions[0]
    assert "no column of labels for fatigue" in table(tmp_path, text, ("fatigue",)).problems[0]


@pytest.mark.parametrize("cell", ["2", "anxious", "maybe", "n/a", ""])
def test_a_label_is_never_guessed(tmp_path, cell):
    (problem,) = table(tmp_path, f"{CLEAN}d.edf,P3,{cell}").problems
    assert problem.startswith("Line 5: its label")


@pytest.mark.parametrize(
    ("column", "cell", "label", "words"),
    [
        ("PHQ-9", "999", (), "range of PHQ-9, 0 to 27"),
        ("phq9", "-99", (), "range of PHQ-9"),
        ("PHQ 9 (≥ 10)", "28", (), "range of PHQ-9"),
        ("PHQ9_total", "28", ["phq9 total >= 10"], "range of PHQ-9"),
        ("baseline_phq", "-1", ["baseline_phq >= 10"], "range of PHQ"),
        ("BDI2", "64", ["BDI2>13"], "range of BDI-II"),
        ("GAD7score", "22", ["GAD7score>9"], "range of GAD-7"),
        ("HAMA", "99", ["HAMA>17"], "range of HAM-A"),
        ("PSS-10", "41", ["PSS-10>13"], "range of PSS-10"),
        ("Valence", "99", ["valence>=5"], "range of a rating"),
        ("label >= 10", "999", (), "missing value"),
    ],
)
def test_a_score_that_no_instrument_gives_is_no_label(tmp_path, column, cell, label, words):
    text = f"file,participant,{column}\na,P1,9\nb,P2,{cell}"
    (problem,) = table(tmp_path, text, label=label).problems
    assert problem.startswith("Line 3:")
    assert words in problem


@pytest.mark.parametrize(("column", "cell"), [("PHQ-9 change", -12), ("gadget", 70), ("BDI", 63)])
def test_a_range_binds_only_its_own_instrument(tmp_path, column, cell):
    text = f"file,participant,{column}\na,P1,{cell}"
    assert labels(table(tmp_path, text, label=[f"{column} < 0"])) == [(int(cell < 0),)]


def test_a_label_that_contradicts_its_questionnaire_is_pointed_out(tmp_path):
    text = "file,participant,label,phq9_total,phq9_1\na,1,1,{},0\nb,2,0,{},3\nc,3,0,4,0\nd,4,1,,1"
    assert table(tmp_path, text.format(10, 9)).cautions == ()
    few = table(tmp_path, text.format(20, 12))
    assert labels(few) == [(1,), (0,), (0,), (1,)]
    assert "PHQ-9 >= 10 in 1 of 3 rows (line 3). A diagnosis may" in few.cautions[0]
    assert "swapped" in table(tmp_path, text.format(2, 20)).cautions[0]
    (caution,) = table(tmp_path, text.format(20, 999)).cautions
    assert caution.startswith("Line 3: PHQ-9 is outside its range")


def test_the_spellings_of_a_code_are_one_person(tmp_path):
    cohort = table(tmp_path, "file,participant,label\na,P01,1\nb,p1,1\nc,P-01,1\nd,P10,0")
    assert [entry.participant for entry in cohort.entries] == ["P01", "P01", "P01", "P10"]
    assert (cohort.problems, cohort.cautions[0][:10]) == ((), "Line 3, 4:")


@pytest.mark.parametrize(("a", "b", "label"), [("P01", "P1", 0), ("P1-1", "P11", 1)])
def test_codes_that_may_be_one_person_or_two_are_refused(tmp_path, a, b, label):
    (problem,) = table(tmp_path, f"file,participant,label\na,{a},1\nb,{b},{label}").problems
    assert problem.startswith(f"{a} (line 2) and {b} (line 3)")


@pytest.mark.parametrize("file", ["bed", "bed/", "bed/raw.xdf", "bed/raw.xdf#EEG"])
def test_a_row_cannot_claim_anothers_session(tmp_path, file):
    (tmp_path / "bed").mkdir()
    (tmp_path / "bed" / "raw.xdf").touch()
    (log := tmp_path / "bed" / "events.jsonl").write_text('{"type":"started","participant":"P01"}')
    text = "file,participant,label\n{},{},1"
    assert table(tmp_path, text.format(file, "p-1")).problems == ()
    (problem,) = table(tmp_path, text.format(file, "P02")).problems
    assert problem.startswith("Line 2: its session, bed, was recorded for P01, not P02.")
    log.write_text('{"type":"started","participant":null}')
    assert table(tmp_path, text.format(file, "P02")).problems == ()


def test_a_workbook_is_read_within_its_limits(tmp_path):
    rows = [["file", "participant", "label"], ["a.edf", "P1", 1]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", rows))
    book.active["XFD1048576"].number_format = "0.0"  # formatted, and empty
    book.active["XFD2"] = "a note"
    book.save(path)
    assert labels(load_cohort(path, DEPRESSION)) == [(1,)]
    book.active["XFD1048576"] = "x"
    book.save(path)
    with pytest.raises(UserError, match=r"XFD1048576 .* limit of 100,000 rows"):
        load_cohort(path, DEPRESSION)


@pytest.mark.parametrize(("unit", "count"), [(b" ", 2**24), (b"<a/>", 2**20)])
def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, unit, count):
    path = workbook(tmp_path / "a.xlsx", [["file", "participant", "label"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", unit * count)
    with pytest.raises(UserError, match="16 MB unpacked"):
        load_cohort(path, DEPRESSION)


def test_conditions_are_kept_apart_unless_pooling_is_asked_for(tmp_path):
    text = "file,participant,label,condition\na,01,1,No music\nb,1,1,music\nc,2,0,no_music"
    assert "mixes the conditions No music, music" in table(tmp_path, text).problems[0]
    quiet = table(tmp_path, text, condition="no-music")
    assert (labels(quiet), quiet.condition) == ([(1,), (0,)], "No music")
    assert labels(table(tmp_path, text, condition="all", participant="01")) == [(1,), (1,)]
    with pytest.raises(UserError, match="It has: 01, 2"):
        table(tmp_path, text, participant="3")


def test_every_problem_is_listed_at_once(tmp_path):
    write_edf(tmp_path / "a.edf", eeg(6))
    write_edf(tmp_path / "b.edf", eeg(6)[:, :2], FRONTAL[:2])
    text = "file,participant,label\na.edf,A,1\nb.edf,B,1\ngone.edf,C,1\nlost.edf,D,?\na.edf,,1"
    with pytest.raises(UserError) as refusal:
        prepare(table(tmp_path, text), load_recipe("depression"), PROTOCOLS["grouped"].check)
    for words in (
        "Line 5: its label, '?'",
        "Line 6: it has no participant",
        "b.edf: the source has no electrode Fp2",
        "gone.edf, lost.edf: there is no such file",
        "one class",
        "at least 5 people",
    ):
        assert words in str(refusal.value)


def test_a_trait_cannot_have_both_labels_in_one_person(tmp_path):
    with pytest.raises(UserError, match="P1 have both"):
        prepare(table(tmp_path, f"{CLEAN}d.edf,P1,0"), load_recipe("depression"))


def test_spans_of_a_sessions_folder_take_the_windows_inside_them(tmp_path):
    (tmp_path / "bed").mkdir()
    write_xdf(tmp_path / "bed" / "raw.xdf", stamped(eeg(20)))
    write_edf(tmp_path / "b.edf", eeg(20, seed=1))
    text = "file,participant,label,start,end\nbed,A,1,,9\nbed,A,1,10,\nbed,A,1,12,16\nb.edf,B,0,,"
    dataset = prepare(table(tmp_path, text), load_recipe("depression"))
    early, late, _ = dataset.recordings
    assert (early.info.starts, late.info.starts) == ((2, 4, 6), (10, 12, 14, 16, 18))
    assert dataset.duplicates == 1
    assert late.read(0, 1) == early.read(4, 1)
    np.testing.assert_array_equal(samples_of(late.entry), eeg(20)[2560:])


def test_modma_trains_depression_on_raw_counts(tmp_path):
    rows = [["subject id", "type", "age", "PHQ-9", "GAD-7", None, "Legend"]]
    for seed, (code, kind, gad) in enumerate([("02010002", "MDD", 3), (2020008, "HC", 15)]):
        mains = 2e4 * np.sin(2 * np.pi * 50 * np.arange(5000) / 250)[:, None]
        counts = (400 * eeg(20, sfreq=250.0, seed=seed) + mains - 3e6).astype(np.int64) % 2**32
        np.savetxt(tmp_path / f"{code:0>8}_still.txt", counts, "%d")
        rows.append([code, kind, 30, 5, gad, None, "PHQ-9: a questionnaire"])
    workbook(tmp_path / "subjects.xlsx", [*rows, [None] * 6 + ["GAD-7: another"]])
    cohort = load_cohort(tmp_path, DEPRESSION)
    assert labels(cohort) == [(1,), (0,)]
    assert labels(load_cohort(tmp_path, ("anxiety",))) == [(0,), (1,)]
    recordings = prepare(cohort, load_recipe("depression")).recordings
    assert [(len(cached), cached.info.layout.calibrated) for cached in recordings] == [
        (9, False)
    ] * 2
    np.savetxt(cohort.entries[0].file, np.tile(counts, (26, 1)), "%d")
    assert cohort.entries[0].open().seconds == 500


def python2_pickle(arrays):
    """As Python 2 wrote a dictionary of arrays, with their bytes as `str`."""

    def text(data):
        return b"T" + struct.pack("<I", len(data)) + data

    parts = [b"\x80\x02}("]
    for name, values in arrays.items():
        shape = b"".join(b"J" + struct.pack("<i", size) for size in values.shape)
        parts += [
            text(name.encode()),
            b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R",
            b"(K\x01(" + shape + b"tcnumpy\ndtype\nU\x02f8K\x00K\x01\x87R",
            b"(K\x03U\x01<NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89",
            text(values.tobytes()) + b"tb",
        ]
    return b"".join([*parts, b"u."])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("s01.mat", savemat),
        ("s01.dat", lambda path, arrays: path.write_bytes(python2_pickle(arrays))),
        ("s01.dat", lambda path, arrays: path.write_bytes(pickle.dumps(arrays, 2))),
    ],
)
def test_deap(tmp_path, name, write):
    data = np.array([eeg(63, [*ELECTRODES.split(), *"12345678"], 128.0, s).T for s in (0, 1)])
    write(tmp_path / name, {"data": data, "labels": np.array([[4.99, 5, 9, 1], [7, 1, 1, 9]])})
    cohort = load_cohort(tmp_path, EMOTION)
    assert labels(cohort) == [(1, 0), (0, 1)]
    np.testing.assert_array_equal(samples_of(cohort.entries[1]), data[1, :32, 384:].T)
    assert [len(cached) for cached in prepare(cohort, load_recipe("emotion")).recordings] == [
        30,
        30,
    ]


def test_a_deap_pickle_runs_no_code_and_a_damaged_file_is_named(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "s01.dat").write_bytes(pickle.dumps({"labels": Maker()}, 2))
    (tmp_path / "s02.mat").write_bytes(b"cut short")
    first, second = load_cohort(tmp_path, EMOTION).problems
    assert "s01.dat: it would run the code" in first
    assert "s02.mat: it is damaged" in second
    assert not (tmp_path / "made").exists()


def cells(*items):
    array = np.empty((len(items), 1), object)
    for place, item in enumerate(items):
        array[place, 0] = item
    return array


def test_dreamer(tmp_path):
    clips = [4200 + eeg(6 + seed, EPOC, 128.0, seed) for seed in range(4)]
    people = [
        {
            "EEG": {"baseline": cells(*clips[:2]), "stimuli": cells(*clips[at : at + 2])},
            "ScoreValence": [[3], [4]],
            "ScoreArousal": [[5 - 2 * at], [3]],
            "ScoreDominance": [[1], [1]],
        }
        for at in (0, 2)
    ]
    savemat(tmp_path / "DREAMER.mat", {"DREAMER": {"Data": cells(*people).T}})
    cohort = load_cohort(tmp_path, EMOTION)
    assert labels(cohort) == [(1, 0), (0, 1), (0, 0), (0, 1)]
    assert load_cohort(tmp_path / "DREAMER.mat", EMOTION).entries == cohort.entries
    np.testing.assert_array_equal(samples_of(cohort.entries[3]), clips[3])
    assert [len(cached) for cached in prepare(cohort, load_recipe("emotion-14")).recordings] == [
        2,
        2,
        3,
        3,
    ]


def test_dasps(tmp_path):
    for name in ("Preprocessed data .mat", "Raw data.mat"):
        (folder := tmp_path / name).mkdir()
    for person, before in ((1, 17), (2, 18)):
        data = np.array([eeg(15, EPOC, 128.0, 12 * person + i) for i in range(12)])
        with h5py.File(folder / f"S0{person}.mat", "w", userblock_size=512) as file:
            file["data"], file["hamilton"] = data, [[before], [35 - before]]
            file["labels"] = [[2] * 12, [8] * 6 + [1] * 6]
    cohort = load_cohort(tmp_path, ("anxiety",))
    assert cohort == load_cohort(folder, ("anxiety",))
    assert labels(cohort) == [(0,)] * 12 + [(1,)] * 12
    assert [entry.trial for entry in cohort.entries[:4]] == ["1", "1", "2", "2"]
    assert labels(load_cohort(tmp_path, EMOTION))[5:7] == [(1, 0), (0, 0)]
    np.testing.assert_array_equal(samples_of(cohort.entries[-1]), data[-1])
    assert {len(cached) for cached in prepare(cohort, load_recipe("anxiety-14")).recordings} == {4}


def test_bids(tmp_path):
    from mne_bids import BIDSPath, write_raw_bids

    root = tmp_path / "study"
    for seed, (subject, task) in enumerate(
        [("01", "rest"), ("01", "music"), ("02", "rest"), ("03", "rest")]
    ):
        file = write_edf(
            tmp_path / f"{seed}.edf", eeg(6, (*FRONTAL, "Cz"), seed=seed), (*FRONTAL, "Cz")
        )
        raw = mne.io.read_raw(file, verbose="error")
        raw.info["bads"] = ["Cz"]
        write_raw_bids(raw, BIDSPath(subject, task=task, root=root), verbose="error")
    (root / "participants.tsv").write_text("participant_id\tgroup\nsub-01\tMDD\nsub-02\tcontrol\n")
    assert "music, rest" in load_cohort(root, DEPRESSION).problems[0]
    dataset = prepare(load_cohort(root, DEPRESSION, condition="rest"), load_recipe("depression"))
    assert labels(dataset.cohort) == [(1,), (0,)]
    assert [cached.info.layout.names for cached in dataset.recordings] == [FRONTAL] * 2
    assert dataset.left_out == ("sub-03 has no row in participants.tsv.",)
    (root / "participants.tsv").write_text("participant_id\tgroup\n1\tMDD\nSUB-02\tcontrol\n")
    assert load_cohort(root, DEPRESSION, condition="rest").entries == dataset.cohort.entries
    write_raw_bids(raw, BIDSPath("1", task="rest", root=root), verbose="error", overwrite=True)
    with pytest.raises(UserError, match="sub-01 and sub-1 may be one person or two"):
        load_cohort(root, DEPRESSION)


def test_eegmat_trains_nothing_under_another_name(data):
    cohort = load_cohort(data / "eegmat", ("anxiety",), participant="Subject00")
    assert labels(cohort) == [(0,), (1,)]
    (target,) = prepare(cohort, load_recipe("anxiety")).recipe.targets
    assert (target.name, target.kind) == ("workload", "state")


def test_an_impossible_file_name_is_a_problem_of_its_row(tmp_path):
    (tmp_path / "cohort.csv").write_text("file,participant,label\na\0.edf,P1,1\n")
    (problem,) = load_cohort(tmp_path, DEPRESSION).problems
    assert problem.startswith("Line 2: its file has a character")
