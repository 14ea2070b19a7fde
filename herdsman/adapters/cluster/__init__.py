"""Workspaces on other machines, by way of Dask. Only `scheduler` imports that."""
