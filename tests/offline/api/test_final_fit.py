from msgspec.structs import replace

from rtscreen_offline import train
from rtscreen_offline.api.options import Options
from rtscreen_offline.fitting.model import fit
from rtscreen_offline.parallel.job_context import perform
from tests.support.cohorts import planted_cohort


def test_the_final_fit_stops_where_its_folds_did_on_their_schedule(tmp_path):
    options, cohort = Options(epochs=4), planted_cohort(tmp_path, seconds=8)
    recipe = options.recipe("shallow-convnet")
    # No later epoch can gain this much, so every fold keeps its first.
    recipe = replace(recipe, fitting=replace(recipe.fitting, min_gain=9.0, batch=4))
    bundle = train(cohort, recipe, tmp_path / "m.rtmodel", workers=1)
    assert bundle.manifest.card.results["epochs"] == [1] * 5
    (dataset,) = options.datasets(cohort, recipe)
    data = dataset.recipe, dataset.recordings, (), 0
    assert bundle.weights == perform(lambda: fit(*data, stop_after=1), 0, lambda: None).weights()
