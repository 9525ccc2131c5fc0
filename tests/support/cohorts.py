import numpy as np

from tests.support.signals import eeg, write_edf


def planted_cohort(folder, people=10, seconds=24):
    """A CSV cohort in which odd-numbered people have a 20 Hz rhythm at Fp1."""
    rows = ["file,participant,label"]
    for person in range(people):
        samples = eeg(seconds, seed=person)
        samples[:, 0] += person % 2 * 8 * np.sin(2 * np.pi * 20 * np.arange(len(samples)) / 256)
        write_edf(folder / f"p{person}.edf", samples)
        rows.append(f"p{person}.edf,P{person},{person % 2}")
    (table := folder / "cohort.csv").write_text("\n".join(rows))
    return table
