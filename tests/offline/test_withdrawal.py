"""A withdrawal reaches what the cohort commands have cached."""

import rtscreen
import rtscreen_offline
from rtscreen_offline.datasets.feature_cache import Cache
from tests.support.studies import contents, import_text, small_study


def test_a_withdrawal_empties_the_cache_of_that_person_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_CACHE", str(cache := tmp_path / "cache"))
    codes, made, recording = [f"P{number}" for number in range(1, 11)], {}, Cache.recording

    def noting(self, entry):
        return made.setdefault(entry.participant, recording(self, entry))

    monkeypatch.setattr(Cache, "recording", noting)
    study = small_study(tmp_path, codes)
    import_text(study, "id,label\n" + "".join(f"{c},{n % 2}\n" for n, c in enumerate(codes)))
    rtscreen_offline.evaluate(study.folder, "covariance", tmp_path / "results", workers=1)
    features = {code: source.path.read_bytes() for code, source in made.items()}
    spectra = len(list((cache / "spectra").iterdir()))
    assert spectra == len(features) == 10 and list((cache / "folds").glob("*.scores"))
    done = rtscreen.study_withdraw(study.folder, "P3", yes=True)
    left = contents(cache)
    assert [code for code in codes if features[code] not in left] == ["P3"]
    assert len(list((cache / "spectra").iterdir())) == spectra - 1
    assert not list((cache / "folds").glob("*.scores"))
    assert ("result", str(tmp_path / "results")) in done.still_resting
