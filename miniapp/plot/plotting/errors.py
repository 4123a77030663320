"""How a fault reaches the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class PlotError(Exception):
    """A fault in the files or the flags."""


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise PlotError(f"cannot read {path} as {kind}: it lacks {error}") from error
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise PlotError(f"cannot read {path} as {kind}: {error}") from error
