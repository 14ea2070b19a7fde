"""A file as Git lists it, in the index or in a commit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FileEntry:
    name: str
    mode: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"
