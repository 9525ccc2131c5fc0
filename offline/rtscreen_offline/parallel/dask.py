"""Runs jobs on a Dask cluster, whose workers need share no disk with this machine."""

import dataclasses
import io
import pickle
import secrets
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cloudpickle
from distributed import Client, KilledWorker, as_completed, get_worker

from rtscreen.errors import UserError
from rtscreen.user_dirs import cache_folder
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.disk_cache import code_key, write_whole
from rtscreen_offline.parallel.job_context import perform

T = TypeVar("T")


class Lacking(NamedTuple):
    """A worker's answer to a job whose features it has not got."""

    worker: str
    files: list[str]


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Lists the features that a job reads, and points its takes at the worker's own cache."""

    def __init__(self, job: object) -> None:
        self.parcel, self.files = io.BytesIO(), dict[str, Path]()
        super().__init__(self.parcel)
        self.dump(job)

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, CachedRecording):
            return super().reducer_override(value)
        self.files[value.path.name] = value.path
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _moved, (parts,)


def _moved(parts: dict[str, Any]) -> CachedRecording:
    return dataclasses.replace(CachedRecording(**parts), path=_home(parts["path"].name))


def _home(name: str) -> Path:
    return cache_folder("features") / name


def on_cluster(
    jobs: Sequence[Callable[[], T]], address: str, heard: Callable[[int], None]
) -> Iterator[tuple[int, T]]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"no Dask scheduler answers at {address}. Start `dask scheduler`, and give the "
            "address that it prints."
        ) from error
    topic, paths = f"rtscreen-{secrets.token_hex(4)}", dict[str, Path]()

    def submit(number: int, **placement: Any) -> Any:
        packed = _Packer(jobs[number])
        paths.update(packed.files)
        work = (packed.parcel.getvalue(), tuple(packed.files), number, topic, code_key())
        return client.submit(_work, *work, pure=False, **placement)

    with client:
        try:
            client.wait_for_workers(1, timeout=600)
        except TimeoutError as error:
            raise UserError(f"{address} has no workers. Start `dask worker {address}`.") from error
        client.subscribe_topic(topic, lambda event: heard(event[1]))
        finished = as_completed(map(submit, range(len(jobs))), loop=client.loop)
        for future in finished:
            try:
                number, result = future.result()
            except KilledWorker as error:
                raise UserError(
                    "one fold killed several workers, most likely for want of memory. Give them "
                    "more, and run the command again: it resumes at the unfinished folds."
                ) from error
            future.release()
            if isinstance(result, Lacking):
                _supply(client, result, paths)
                finished.add(submit(number, workers=[result.worker], allow_other_workers=True))
            else:
                yield number, result


def _supply(client: Client, lacking: Lacking, paths: dict[str, Path]) -> None:
    """One file at a time, and only those that no earlier job has brought."""
    there = partial(client.run, workers=[lacking.worker])
    try:
        for name in there(_absent, lacking.files)[lacking.worker]:
            there(_keep, name, paths[name].read_bytes())
    except OSError:
        if lacking.worker in client.nthreads():  # otherwise it has died, and another takes the job
            raise


def _absent(names: Sequence[str]) -> list[str]:
    return [name for name in names if not _home(name).exists()]


def _keep(name: str, content: bytes) -> None:
    write_whole(_home(name), content)


def _work(
    parcel: bytes, files: Sequence[str], number: int, topic: str, code: str
) -> tuple[int, object]:
    worker = get_worker()
    if code != code_key():
        raise UserError(
            f"the worker {worker.address} has another version of rtscreen, torch or scikit-learn "
            "than this machine. Install the same on both."
        )
    if absent := _absent(files):
        return number, Lacking(worker.address, absent)
    return number, perform(pickle.loads(parcel), number, partial(worker.log_event, topic, number))
