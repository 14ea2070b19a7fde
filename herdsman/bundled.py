"""Finds the top-level folders that ship inside the wheel."""

from pathlib import Path


def bundled(folder: str) -> Path:
    package = Path(__file__).parent
    in_wheel = package / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder
