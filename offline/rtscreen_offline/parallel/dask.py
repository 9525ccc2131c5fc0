"""Runs jobs on a Dask cluster, whose workers need share no disk with this machine."""

import dataclasses
import io
import pickle
import secrets
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cloudpickle
from distributed import Client, KilledWorker, as_completed, get_worker

from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.user_dirs import cache_folder
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.disk_cache import code_key, file_digest
from rtscreen_offline.parallel.job_context import perform

T = TypeVar("T")


class Lacking(NamedTuple):
    """A worker's answer to a job whose feature files it lacks, or has in a damaged state."""

    worker: str
    files: dict[str, bytes]  # their SHA-256 checksums, by name


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Lists the features that a job reads, and points its recordings at the worker's own cache."""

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
    jobs: Sequence[Callable[[], T]], address: str, on_step: Callable[[int], None], *, torch: bool
) -> Iterator[tuple[int, T]]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"no Dask scheduler answers at {address}. Start `dask scheduler`, and give the "
            "address that it prints."
        ) from error
    topic, paths = f"rtscreen-{secrets.token_hex(4)}", dict[str, Path]()
    checksum = cache(file_digest)

    def submit(number: int, workers: list[str] | None = None) -> Any:
        packed = _Packer(jobs[number])
        paths.update(packed.files)
        files = {name: checksum(path) for name, path in packed.files.items()}
        work = (packed.parcel.getvalue(), files, number, topic, torch, code_key(torch=torch))
        return client.submit(
            _work, *work, pure=False, workers=workers, allow_other_workers=bool(workers)
        )

    with client:
        try:
            client.wait_for_workers(1, timeout=600)
        except TimeoutError as error:
            raise UserError(f"{address} has no workers. Start `dask worker {address}`.") from error
        client.subscribe_topic(topic, lambda event: on_step(event[1]))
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
                finished.add(submit(number, [result.worker]))
            else:
                yield number, result


def _supply(client: Client, lacking: Lacking, paths: dict[str, Path]) -> None:
    """Sends a worker the files that it still lacks, one at a time."""
    there = partial(client.run, workers=[lacking.worker])
    try:
        for name in there(_absent, lacking.files)[lacking.worker]:
            there(_keep, name, paths[name].read_bytes())
    except OSError:
        if lacking.worker in client.nthreads():  # otherwise it has died, and another takes the job
            raise


def _absent(files: dict[str, bytes]) -> dict[str, bytes]:
    """Returns the files that this worker lacks, or holds with another checksum."""
    return {
        name: checksum
        for name, checksum in files.items()
        if not _home(name).exists() or file_digest(_home(name)) != checksum
    }


def _keep(name: str, content: bytes) -> None:
    write_whole(_home(name), content)


def _work(
    parcel: bytes, files: dict[str, bytes], number: int, topic: str, torch: bool, code: str
) -> tuple[int, object]:
    worker = get_worker()
    if code != code_key(torch=torch):
        raise UserError(
            f"the worker {worker.address} has another version of rtscreen, torch or scikit-learn "
            "than this machine. Install the same on both."
        )
    if absent := _absent(files):
        return number, Lacking(worker.address, absent)
    on_step = partial(worker.log_event, topic, number)
    return number, perform(pickle.loads(parcel), number, on_step, torch=torch)
