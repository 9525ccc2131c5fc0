"""Running jobs side by side, in processes or on a Dask cluster."""
