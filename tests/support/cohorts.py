import numpy as np

from tests.support.signals import FRONTAL, eeg, write_edf


def planted_cohort(folder, people=10, seconds=24, names=FRONTAL):
    """A CSV cohort in which odd-numbered people have a 20 Hz rhythm at the first electrode."""
    rows = ["file,participant,label"]
    for person in range(people):
        samples = eeg(seconds, names, seed=person)
        samples[:, 0] += person % 2 * 8 * np.sin(2 * np.pi * 20 * np.arange(len(samples)) / 256)
        write_edf(folder / f"p{person}.edf", samples, names)
        rows.append(f"p{person}.edf,P{person},{person % 2}")
    (table := folder / "cohort.csv").write_text("\n".join(rows))
    return table
