"""A measurement that fails is told at once, and sets the exit status only when the others have been made."""

import contextlib
import sys
from collections.abc import Iterator

_failed: list[str] = []


@contextlib.contextmanager
def may_fail(what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        _failed.append(what)
        print(f"{what} failed: {type(error).__name__}: {error}", file=sys.stderr, flush=True)


def exit_if_any_failed() -> None:
    if _failed:
        sys.exit(f"these failed: {'; '.join(_failed)}")
