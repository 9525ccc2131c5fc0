from rtscreen_offline import train
from rtscreen_offline.api.options import Options
from rtscreen_offline.crossval.evaluation import Evaluation
from rtscreen_offline.fitting.model import fit
from rtscreen_offline.parallel.job_context import perform
from tests.support.cohorts import planted_cohort


def test_the_final_fit_stops_where_its_folds_did_on_their_schedule(tmp_path, monkeypatch):
    options, cohort = Options(epochs=3), planted_cohort(tmp_path, seconds=8)
    recipe = options.recipe("shallow-convnet")
    monkeypatch.setattr(Evaluation, "epochs", [2] * 5)  # the epoch that each fold kept
    bundle = train(cohort, recipe, tmp_path / "m.rtmodel", workers=1)
    (dataset,) = options.datasets(cohort, recipe)
    data = dataset.recipe, dataset.recordings, (), 0
    assert bundle.weights == perform(lambda: fit(*data, stop_after=2), 0, lambda: None).weights()
