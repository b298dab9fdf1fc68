"""What the reader returns: a value that remembers where each of its fields was written."""

from typing import Any, NamedTuple

from webhook.base.paths import FieldPath

# For each key or index of a collection: its line, and the outline of what it holds.
Outline = dict[str | int, tuple[int, "Outline | None"]]


class YamlError(ValueError):
    """Text that kubectl would refuse, or that is past one of the reader's limits."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line = line
        self.cause = cause


class DuplicateKey(NamedTuple):
    path: FieldPath
    line: int
    earlier_line: int

    @property
    def message(self) -> str:
        return f"is written again, which discards the value on line {self.earlier_line}"


class Document(NamedTuple):
    value: Any
    line: int
    outline: Outline | None
    duplicates: tuple[DuplicateKey, ...]

    def line_of(self, path: FieldPath) -> int:
        """The line of a field, or of its nearest parent if it was not written."""
        line, outline = self.line, self.outline
        for step in path:
            if outline is None or step not in outline:
                break
            line, outline = outline[step]
        return line

    def split(self, key: str) -> list["Document"]:
        """Each entry of the list under a top-level key, as a document of its own."""
        duplicates: dict[str | int, list[DuplicateKey]] = {}
        for duplicate in self.duplicates:
            if len(duplicate.path) > 2 and duplicate.path[0] == key:
                inner = duplicate._replace(path=duplicate.path[2:])
                duplicates.setdefault(duplicate.path[1], []).append(inner)
        places = (self.outline or {})[key][1] or {}
        return [
            Document(entry, *places[index], tuple(duplicates.get(index, ())))
            for index, entry in enumerate(self.value[key])
        ]
