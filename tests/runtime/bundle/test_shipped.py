"""The shipped model does not follow an amplifier's filter."""

import numpy as np
from scipy import signal

import rtscreen
from rtscreen.files import open_recording
from rtscreen.layout.chunk import join
from tests.support.signals import FRONTAL, write_edf


def test_no_change_of_the_challenge_moved_its_held_out_people(model):
    challenge = model.manifest.card.results["challenge"]["depression"]
    assert (challenge["people"], challenge["left_out"]) == (54, [])
    assert max(move["mean_absolute"] for move in challenge["moves"]) <= 0.05


def test_the_patients_filter_hardly_moves_strangers(data, model, tmp_path):
    designs = ((4, 1.3, "high"), (8, 33))
    steep = np.vstack([signal.butter(*design, fs=500, output="sos") for design in designs])
    moves = []
    for file in sorted((data / "eegmat").glob("*_1.edf"))[:12]:
        recording = open_recording(file)
        eeg = {electrode.name: electrode for electrode in recording.layout.eeg}
        samples = join(list(recording.chunks())).samples
        plain = np.column_stack([samples[:, eeg[n].column] * eeg[n].microvolts for n in FRONTAL])
        means = []
        for number, values in enumerate((plain, signal.sosfilt(steep, plain, axis=0))):
            copy = write_edf(tmp_path / f"{number}{file.name}", values, sfreq=500)
            means.append(list(rtscreen.screen(copy, model))[-1].targets["depression"].mean)
        moves.append(abs(means[1] - means[0]))
    assert np.mean(moves) <= 0.05
