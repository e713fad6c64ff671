"""Turns the exception that ended a program into a reason, a message and a traceback.

Both people and models read these to mend the program, so a message says what to do where that is known.
This module must load where pandas cannot.
"""

from __future__ import annotations

import difflib
import errno
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from types import FrameType
from typing import Any

PROGRAM_FILE = "program.py"
LIBRARIES = "pandas, numpy, scipy, statsmodels, scikit-learn and matplotlib"
MAX_MESSAGE_CHARACTERS = 800
MAX_FRAMES = 20
MAX_NAMES_LISTED = 40

# The runner's seccomp filter answers with errors that nothing else here gives, so that they can be told apart.
NETWORK_ERRNO = errno.ENETDOWN
PROCESS_ERRNO = errno.EUSERS
FILE_ERRNOS = (errno.EACCES, errno.EXDEV, errno.EPERM, errno.EROFS)
DISK_ERRNOS = (errno.EFBIG, errno.ENOSPC, errno.EDQUOT)
CREDENTIAL_FOLDERS = ("/proc", "/var/run/sonde", "/run/sonde")

# Libraries report these as ValueError, AttributeError and others, but the mistake is one of type.
WRONG_TYPE = re.compile(
    r"could not convert|invalid literal for|Unable to parse string|Can only use \.\w+ accessor|has no kernel matching"
    r"|No numeric types to aggregate|Pandas data cast to numpy dtype of object"
)
# The dynamic loader's words for having no memory.
UNMAPPED_LIBRARY = re.compile(r"failed to map segment|cannot map zero-fill pages|Cannot allocate memory")

Verdict = tuple[str, str]


class ClassifiedError(Exception):
    """A failure whose reason is known where it is raised."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class UnknownTableError(KeyError):
    def __init__(self, name: object, known: Sequence[str]) -> None:
        super().__init__(name)
        self.known = known


def malformed(message: str) -> ClassifiedError:
    return ClassifiedError("MalformedResult", message)


def unavailable(error: ImportError) -> ClassifiedError:
    return ClassifiedError(
        "SandboxUnavailable",
        f"{sys.executable} cannot load pandas and pyarrow ({error}). Install them with "
        "`pip install pandas pyarrow scipy statsmodels scikit-learn matplotlib`, "
        "or set SONDE_PYTHON to an interpreter that has them",
    )


def classify(error: BaseException, tables: Sequence[str]) -> dict[str, str]:
    """Gives the protocol's `Failure`."""
    refusals = filter(None, map(_refusal, _chain(error)))
    reason, message = next(refusals, None) or _mistake(error, tables)
    return {"reason": reason, "message": _one_line(message), "traceback": _traceback(error)}


def _chain(error: BaseException) -> Iterator[BaseException]:
    """The error and all that it wraps, outermost first."""
    pending: list[object] = [error]
    seen = set()
    while pending:
        link = pending.pop(0)
        if isinstance(link, BaseException) and id(link) not in seen:
            seen.add(id(link))
            yield link
            pending += [link.__cause__, link.__context__, *link.args]
            if type(link).__name__.endswith("ExceptionGroup"):
                pending += getattr(link, "exceptions", ())


def _refusal(error: BaseException) -> Verdict | None:
    """Recognises the wall and the limits."""
    code = error.errno if isinstance(error, OSError) else None
    unmapped = isinstance(error, ImportError) and UNMAPPED_LIBRARY.search(str(error))
    if isinstance(error, MemoryError) or code == errno.ENOMEM or unmapped:
        return "OutOfMemory", f"the program ran out of memory ({_summary(error)})"
    if not isinstance(error, OSError):
        return None
    if code in DISK_ERRNOS:
        return "DiskFull", "the program wrote more than its folder may hold"

    # multiprocessing needs a semaphore or a socket before it forks, so it is one of those that is refused.
    on_the_way_to_a_process = code in (NETWORK_ERRNO, *FILE_ERRNOS) and _raised_in(error, "multiprocessing")
    if code == PROCESS_ERRNO or on_the_way_to_a_process:
        return "ProcessDenied", "the program tried to start or signal a process, which the sandbox does not allow"
    if code == NETWORK_ERRNO or type(error).__name__ in ("gaierror", "herror"):
        return "NetworkDenied", "the program tried to use the network, which the sandbox does not allow"

    paths = _paths(error)
    if credential := next(filter(_holds_credentials, paths), None):
        return "CredentialAccessDenied", f"the program tried to reach {credential}, which belongs to the runner"
    if code in FILE_ERRNOS:
        target = " and ".join(paths) or "a file"
        return "FileAccessDenied", (
            f"the program was refused access to {target}; it may use only files in its own folder, "
            "and may not change their mode or owner"
        )
    return None


def _paths(error: OSError) -> list[str]:
    named = [os.fsdecode(name) for name in (error.filename, error.filename2) if isinstance(name, str | bytes)]
    return named or re.findall(r"local file '(.+?)'", str(error))  # pyarrow has the path only in its message.


def _holds_credentials(path: str) -> bool:
    try:
        spellings = [os.path.abspath(path), os.path.realpath(path)]
    except (OSError, ValueError):
        spellings = [os.path.normpath(path)]
    return any(f"{each}/".startswith(f"{folder}/") for each in spellings for folder in CREDENTIAL_FOLDERS)


def _mistake(error: BaseException, tables: Sequence[str]) -> Verdict:
    """Recognises the program's own errors."""
    summary = _summary(error)
    if isinstance(error, ClassifiedError):
        return error.reason, str(error)
    if isinstance(error, SyntaxError) and not _has_program_frame(error):
        return "SyntaxError", f"line {error.lineno}: {error.msg}" if error.lineno else str(error.msg)
    if isinstance(error, UnknownTableError):
        return "UnknownTable", f"there is no table {error.args[0]!r}; {_choices('tables', error.args[0], error.known)}"
    if unknown := _unknown_column(error):
        return "UnknownColumn", unknown
    if isinstance(error, TypeError) or WRONG_TYPE.search(summary):
        return "TypeError", summary.removeprefix("TypeError: ")
    if isinstance(error, SystemExit):
        return "RuntimeError", f"the program exited with {error.code!r}"
    return "RuntimeError", summary + _advice(error, tables)


def _advice(error: BaseException, tables: Sequence[str]) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"; programs can use {LIBRARIES}"
    if isinstance(error, FileNotFoundError):
        return "; the data is already loaded, as `df` and `tables`"
    if isinstance(error, NameError) and error.name in tables:
        return f"; that table is tables[{error.name!r}]"
    return ""


def _unknown_column(error: BaseException) -> str | None:
    """pandas raises the same errors for a missing column, row label and method, so this asks the stack."""
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return None
    # Innermost first: the frame that lacked the column may be one that the program derived.
    values = [value for frame in reversed(_frames(error)) for value in list(frame.f_locals.values())]
    headers = [value.columns for value in values if isinstance(value, pandas.DataFrame)]
    if not headers:
        return None

    name: object
    if isinstance(error, KeyError) and error.args and _raised_in(error, "pandas"):
        owners = (frame.f_locals.get("self") for frame in reversed(_frames(error)))
        searched: Any = next((owner for owner in owners if isinstance(owner, pandas.Index)), None)
        if searched is not None:
            headers = [header for header in headers if header.equals(searched)]
        name = _missing_key(error.args[0])
    else:
        name = _missing_attribute(error) or _missing_variable(error)
    if name is None or not headers:
        return None
    return f"there is no column {name!r}; {_choices('columns', name, headers[0])}"


def _missing_key(key: object) -> object:
    """pandas gives either the key itself, or a sentence that quotes it."""
    if isinstance(key, str):
        if key.startswith("Column not found: "):
            return key.removeprefix("Column not found: ")
        if re.search(r"not in index|not found|are in the|do not exist|not present in", key):
            return quoted[1] if (quoted := re.search(r"'(.*?)'", key)) else key
    elif type(key).__name__ in ("list", "Index"):
        keys: Any = key
        return next(iter(keys), None)
    return key


def _missing_attribute(error: BaseException) -> str | None:
    found = re.match(r"AttributeError: '(?:DataFrame|DataFrameGroupBy|Pandas)' .* attribute '(\w+)'", _summary(error))
    lines = [frame.line or "" for frame in _stack(error) if frame.filename == PROGRAM_FILE]
    is_method = found and lines and re.search(rf"\.{found[1]}\s*\(", lines[-1])
    return found[1] if found and not is_method else None


def _missing_variable(error: BaseException) -> str | None:
    """In `query`, `eval` and a statsmodels formula, a column is a variable."""
    if type(error).__name__ not in ("UndefinedVariableError", "PatsyError", "FactorEvaluationError"):
        return None
    found = re.search(r"name '(.+?)' is not defined|`(.+?)` is not present in the dataset", str(error))
    return found[1] or found[2] if found else None


def _choices(kind: str, wanted: object, known: Iterable[object]) -> str:
    names = [str(name) for name in known]
    by_lower_case = {name.lower(): name for name in names}
    close = difflib.get_close_matches(str(wanted).lower(), by_lower_case, n=1)
    guess = f"did you mean {by_lower_case[close[0]]!r}? The" if close else "the"
    more = ", …" if len(names) > MAX_NAMES_LISTED else ""
    return f"{guess} {kind} are {', '.join(map(repr, names[:MAX_NAMES_LISTED]))}{more}"


def _frames(error: BaseException) -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)]


def _has_program_frame(error: BaseException) -> bool:
    return any(frame.f_code.co_filename == PROGRAM_FILE for frame in _frames(error))


def _raised_in(error: BaseException, package: str) -> bool:
    return any(str(frame.f_globals.get("__name__")).partition(".")[0] == package for frame in _frames(error)[-1:])


def _stack(error: BaseException) -> list[traceback.FrameSummary]:
    """The program's frames, and the library frame that raised."""
    steps = list(traceback.walk_tb(error.__traceback__))
    stack = []
    for place, (frame, number) in enumerate(steps, start=1):
        file = frame.f_code.co_filename
        is_harness = os.path.dirname(file) == os.path.dirname(__file__)
        if file == PROGRAM_FILE or (place == len(steps) and not is_harness):
            line = _one_line(linecache.getline(file, number or 0), 200)
            short = re.sub(r".*/(site-packages|dist-packages|python3[.\d]*)/", "", file)
            stack.append(traceback.FrameSummary(short, number, frame.f_code.co_name, line=line))
    return stack


def _traceback(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and not _has_program_frame(error):
        return "".join(traceback.format_exception_only(type(error), error)).rstrip()
    sections = []
    for link in [link for link in _chain(error) if _has_program_frame(link)][:3]:
        stack = _stack(link)
        if len(stack) > MAX_FRAMES:
            stack = stack[: MAX_FRAMES // 2] + stack[-MAX_FRAMES // 2 :]
        frames = "".join(traceback.format_list(stack))
        sections.append(f"Traceback (most recent call last):\n{frames}{_summary(link)}")
    return "\n\nThat led to:\n\n".join(reversed(sections))


def _summary(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:  # The program may have defined the exception.
        text = ""
    return _one_line(f"{type(error).__name__}: {text}" if text else type(error).__name__)


def _one_line(text: str, limit: int = MAX_MESSAGE_CHARACTERS) -> str:
    # Postgres stores no NUL in text.
    line = " ".join(text[: limit * 4].replace("\0", " ").split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
