"""Reads what the audit and the challenge will need, while torch loads and the folds run."""

from contextlib import AbstractContextManager, nullcontext

from rtscreen_offline.audit.raw_spectra import raw_spectra
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.equipment.excerpts import Excerpts
from rtscreen_offline.forks import meanwhile


def reading_ahead(dataset: Dataset) -> AbstractContextManager[None]:
    """Both find it in the cache afterwards, and read for themselves whatever is not there."""

    def read() -> None:
        Excerpts(dataset.recipe).of(dataset.recordings, workers=1)
        raw_spectra(dataset.recordings, workers=1)

    return nullcontext() if dataset.workers == 1 else meanwhile(read)
