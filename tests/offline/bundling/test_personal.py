import rtscreen
from rtscreen.bundle.archive import read_bundle
from rtscreen.events import Summary
from rtscreen_offline.bundling.pack import stored_recipe
from tests.support.calibrations import SITES, resting, rhythm, write_session
from tests.support.signals import of

OPTIONS = {"between": "rest,task", "target": "load", "participant": "P1"}


def test_a_calibration_can_fit_the_emotion_papers_network(tmp_path):
    session, out = write_session(tmp_path / "s", resting() + 2 * rhythm()), tmp_path / "m.rtmodel"
    assert rtscreen.calibrate(session, **OPTIONS, out=out, recipe="emotion", epochs=5).passed
    recipe = stored_recipe(read_bundle(out))
    assert recipe.network.uses_torch and recipe.graph.names == SITES
    (summary,) = of(Summary, rtscreen.screen(session, out, participant="P1"))
    assert summary.targets["load"].grounded
    assert summary.phases["task"]["load"].score > summary.phases["rest"]["load"].score


def test_the_cohort_commands_can_read_a_calibration(tmp_path):
    session, out = write_session(tmp_path / "s", resting() + rhythm()), tmp_path / "m.rtmodel"
    rtscreen.calibrate(session, **OPTIONS, out=out)
    bundle = read_bundle(out)
    assert stored_recipe(bundle).features == bundle.manifest.features
