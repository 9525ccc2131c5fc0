"""What works on this machine, and how to mend the rest."""

import ctypes
import os
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.extras import EXTRAS
from rtscreen.sources import liblsl
from rtscreen.sources.devices import Check, driver_checks

SPARE_BYTES = 2**30  # an hour of 64 channels at 500 Hz
_FIRST_DRIVER = {12: "r525", 13: "r580"}  # by CUDA's major version
_USES = {"Cohorts": "cohorts", "Training": "train", "BIDS": "bids", "Clusters": "cluster"}


def doctor() -> list[Check]:
    """Check this machine. Every session needs the `essential` checks; some uses need others."""
    return [
        _tried("LSL", _lsl, "Allow ports 16571-16699 on loopback, and reinstall pylsl.")
        if liblsl.FOUND
        else Check("LSL", False, liblsl.MISSING, liblsl.REMEDY, essential=True),
        _tried("Models", _models, "Reinstall rtscreen and onnxruntime."),
        _tried("Recording", _disk, "Free some space, or record elsewhere with --out."),
        *driver_checks(),
        _gpu(),
        *_extras(),
    ]


def _tried(name: str, attempt: Callable[[], str], remedy: str) -> Check:
    try:
        return Check(name, True, attempt(), essential=True)
    except Exception as error:  # a broken installation fails in any way at all
        return Check(name, False, str(error) or type(error).__name__, remedy, essential=True)


def _lsl() -> str:
    from rtscreen.sources.discovery import ANSWER, describe, find
    from rtscreen.sources.liblsl import pylsl
    from rtscreen.sources.network import configure, open_outlet

    configure()
    name = f"doctor-{secrets.token_hex(4)}"
    outlet = open_outlet(pylsl.StreamInfo(name, "Test", 1, 0, "float32", name))
    inlet, _ = describe(find(name))
    inlet.open_stream(ANSWER)
    outlet.wait_for_consumers(ANSWER)
    outlet.push_sample([1.0])
    if inlet.pull_sample(ANSWER)[1] is None:
        raise UserError("a test sample did not arrive")
    version = pylsl.library_version()
    return f"liblsl {version // 100}.{version % 100} found a test stream and carried its sample"


def _models() -> str:
    from rtscreen.bundle.archive import shipped
    from rtscreen.scoring.model import load_model

    engines = [f"{name} on {load_model(name).engine.name}" for name in shipped()]
    if not engines:
        raise UserError("the shipped model is missing")
    return f"{', '.join(engines)}: the reference outputs are reproduced"


def _disk() -> str:
    here = Path.cwd()
    if not os.access(here, os.W_OK):
        raise UserError(f"{here} cannot be written to")
    free = shutil.disk_usage(here).free
    text = f"{free / 2**30:.1f} GB free in {here}"
    if free < SPARE_BYTES:
        raise UserError(f"only {text}")
    return text


def _gpu() -> Check:
    from rtscreen.engines.choice import has_driver, installed_flavours

    if not has_driver():
        return Check("GPU", False, "no NVIDIA driver", "None is needed: models run on the CPU.")
    if not (flavours := installed_flavours()):
        return Check("GPU", False, "TensorRT is missing", 'pip install ".[tensorrt]"')
    if (needed := _tensorrt_cuda()) > (offered := _driver_cuda()) > 0:
        remedy = f"Update NVIDIA's driver to {_FIRST_DRIVER.get(needed, 'its newest')} or later."
        if offered >= 12:
            builds = " ".join(f"{flavour.library}-cu{offered}" for flavour in flavours)
            remedy += (
                f" Or uninstall TensorRT's cu{needed} packages, and run: "
                f'pip install {builds} "cuda-bindings<{offered + 1}"'
            )
        detail = f"TensorRT is built for CUDA {needed}, and the driver runs only CUDA {offered}"
        return Check("GPU", False, detail, remedy)
    try:
        from rtscreen.engines.tensorrt.cuda import Gpu

        return Check("GPU", True, f"{Gpu().name}, with {', '.join(f.name for f in flavours)}")
    except (UserError, ImportError) as error:
        return Check("GPU", False, str(error), "Reinstall NVIDIA's driver, or use the CPU.")


def _tensorrt_cuda() -> int:
    """Return the major version of CUDA in the name of TensorRT's package, or 0 if it has none."""
    names = (package.name or "" for package in distributions())
    builds = (re.fullmatch(r"tensorrt(?:[-_]rtx)?[-_]cu(\d+)", name) for name in names)
    return max((int(build[1]) for build in builds if build), default=0)


def _driver_cuda() -> int:
    """Return the newest major version of CUDA that the driver runs, or 0 if it does not say."""
    driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    driver.cuDriverGetVersion(ctypes.byref(version := ctypes.c_int()))
    return version.value // 1000


def _extras() -> Iterator[Check]:
    for name, extra in _USES.items():
        if missing := [module for module in EXTRAS[extra] if not find_spec(module)]:
            yield Check(name, False, f"lacks {', '.join(missing)}", f'pip install ".[{extra}]"')
        else:
            yield Check(name, True, "is installed")
