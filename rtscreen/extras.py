"""The optional libraries, by the extra of pyproject.toml that brings them."""

EXTRAS = {
    "devices": ("brainflow", "websockets"),
    "bids": ("mne_bids", "pybv"),
    "cohorts": ("sklearn", "safetensors", "skl2onnx", "imblearn", "statsmodels"),
    "train": ("torch", "onnxscript", "captum"),
    "cluster": ("dask", "distributed", "cloudpickle"),
    "baselines": ("transformers",),
}


def how_to_install(module: str | None) -> str | None:
    """Return the remedy for a missing module, or None if no extra brings it."""
    for extra, modules in EXTRAS.items():
        if module in modules:
            networks = ' (or ".[train]", to train networks too)' * (extra == "cohorts")
            return f'pip install ".[{extra}]"{networks}'
    return None
