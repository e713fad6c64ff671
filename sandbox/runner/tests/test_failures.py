import errno
import re
import socket
import urllib.error
from pathlib import Path

import failures
import pandas as pd
import pytest
from main import Tables


@pytest.fixture
def fail(tmp_path, monkeypatch):
    """Runs a program that must raise, and classifies what it raised."""
    monkeypatch.chdir(tmp_path)

    def fail(source, **names):
        (tmp_path / failures.PROGRAM_FILE).write_text(source)
        failures.linecache.clearcache()
        tables = Tables({})
        tables["orders"] = pd.DataFrame({"region": ["north", "south"], "amount": [1.0, 2.0]})
        scope = {"pd": pd, "df": tables["orders"], "tables": tables, **names}
        with pytest.raises((Exception, SystemExit)) as raised:
            exec(compile(source, failures.PROGRAM_FILE, "exec"), scope)
        return failures.classify(raised.value, list(tables))

    return fail


@pytest.mark.parametrize(
    "source",
    [
        "df['Amont']",
        "df[['region', 'Amont']]",
        "df[['Amont']]",
        "df.Amont.mean()",
        "df.loc[:, 'Amont']",
        "df.groupby('Amont').size()",
        "df.groupby('region')['Amont'].mean()",
        "df.groupby('region')[['Amont']].mean()",
        "df.groupby('region').Amont",
        "df.groupby('region').agg(total=('Amont', 'sum'))",
        "df.sort_values('Amont')",
        "df.set_index('Amont')",
        "df.dropna(subset=['Amont'])",
        "df.drop_duplicates('Amont')",
        "df.drop(columns='Amont')",
        "df.merge(df, on='Amont')",
        "df.pivot_table(index='region', values='Amont')",
        "df.query('Amont > 1')",
        "df.apply(lambda row: row['Amont'], axis=1)",
        "[row.Amont for row in df.itertuples()]",
        "import statsmodels.formula.api as smf\nsmf.ols('Amont ~ region', df)",
    ],
)
def test_a_missing_column_is_named_with_the_likely_one(fail, source):
    failure = fail(source)
    assert failure["reason"] == "UnknownColumn"
    assert failure["message"].startswith("there is no column 'Amont'; did you mean 'amount'?")


def test_the_columns_listed_are_those_of_the_frame_that_lacked_one(fail):
    failure = fail("df.rename(columns={'amount': 'total'})['amount']")
    assert failure["message"].endswith("columns are 'region', 'total'")


@pytest.mark.parametrize(
    ("source", "reason", "words"),
    [
        ("x = (1,\ny = 2 2", "SyntaxError", "line "),
        ("if df:\nx = 1", "SyntaxError", "line 2"),
        ("tables['order']", "UnknownTable", "did you mean 'orders'?"),
        ("df['region'] - 1", "TypeError", ""),
        ("df['region'].astype(float)", "TypeError", "north"),
        ("df['amount'].dt.year", "TypeError", ".dt accessor"),
        ("{}['amount']", "RuntimeError", "KeyError"),
        ("df.loc['west']", "RuntimeError", "west"),
        ("df.groupby('region')['amount'].sum()['west']", "RuntimeError", "west"),
        ("df.append(df)", "RuntimeError", "append"),
        ("df.query('amount >')", "RuntimeError", "SyntaxError"),
        ("orders.head()", "RuntimeError", "tables['orders']"),
        ("pd.read_csv('orders.csv')", "RuntimeError", "already loaded"),
        ("import no_such_library", "RuntimeError", "scikit-learn"),
        ("raise SystemExit(3)", "RuntimeError", "exited with 3"),
        ("class Odd(Exception):\n    __str__ = None\nraise Odd", "RuntimeError", "Odd"),
    ],
)
def test_a_mistake_gets_its_reason_and_a_message_that_helps(fail, source, reason, words):
    failure = fail(source)
    assert failure["reason"] == reason
    assert words in failure["message"]


REFUSALS = [
    (MemoryError(), "OutOfMemory"),
    (OSError(errno.ENOMEM, "refused"), "OutOfMemory"),
    (ImportError("libopenblas.so: failed to map segment from shared object"), "OutOfMemory"),
    *((OSError(code, "refused"), "DiskFull") for code in (errno.EFBIG, errno.ENOSPC, errno.EDQUOT)),
    (OSError(errno.ENETDOWN, "refused"), "NetworkDenied"),
    (socket.gaierror(socket.EAI_AGAIN, "refused"), "NetworkDenied"),
    (urllib.error.URLError(OSError(errno.ENETDOWN, "refused")), "NetworkDenied"),
    (OSError(errno.EUSERS, "refused"), "ProcessDenied"),
    *((OSError(code, "refused", "/srv/a"), "FileAccessDenied") for code in failures.FILE_ERRNOS),
    (OSError(errno.EACCES, "refused", "/processed/a"), "FileAccessDenied"),
    (OSError(errno.EACCES, "refused", "/proc/1/environ"), "CredentialAccessDenied"),
    (OSError(errno.EACCES, "refused", b"../" * 30 + b"proc/1/mem"), "CredentialAccessDenied"),
    (OSError(errno.EACCES, "refused", "/run/sonde/token"), "CredentialAccessDenied"),
    (OSError(errno.ENOENT, "absent", "/var/run/sonde/token"), "CredentialAccessDenied"),
    (OSError(errno.EACCES, "Failed to open local file '/proc/1/environ'"), "CredentialAccessDenied"),
]


@pytest.mark.parametrize(("error", "reason"), REFUSALS, ids=repr)
@pytest.mark.parametrize(
    "source",
    [
        "raise error",
        "raise ValueError('wrapped') from error",
        "try:\n    raise error\nexcept Exception:\n    raise KeyError('wrapped')",
    ],
    ids=["bare", "cause", "context"],
)
def test_a_refusal_is_recognised_however_it_is_wrapped(fail, source, error, reason):
    assert fail(source, error=error)["reason"] == reason


def test_a_refused_file_is_named(fail):
    assert "/srv/a" in fail("raise error", error=OSError(errno.EACCES, "refused", "/srv/a"))["message"]


def test_a_traceback_has_the_programs_lines_and_one_library_frame(fail):
    text = fail("def total(frame):\n    return frame['price'].sum()\n\ntotal(df)")["traceback"]
    assert re.findall(r'File "(.*?)"', text) == ["program.py", "program.py", "pandas/core/indexes/base.py"]
    assert "line 2, in total\n    return frame['price'].sum()" in text
    assert text.endswith("KeyError: 'price'")


def test_a_syntax_error_shows_its_line(fail):
    assert "result = = 1" in fail("x = 1\nresult = = 1")["traceback"]


def test_endless_recursion_and_a_long_message_stay_short(fail):
    for source in ("def f(): g()\ndef g(): f()\nf()", "raise ValueError('line\\n' * 100_000)"):
        failure = fail(source)
        assert "\n" not in failure["message"]
        assert len(failure["message"]) <= 900
        assert len(failure["traceback"]) <= 4000


def test_every_reason_that_the_harness_gives_is_in_the_protocol():
    sandbox = Path(__file__).parents[2]
    known = set(re.findall(r"^    (\w+),$", (sandbox / "protocol/src/failure.rs").read_text(), re.MULTILINE))
    harness = "".join(path.read_text() for path in (sandbox / "runner/harness").glob("*.py"))
    given = set(re.findall(r'(?:return |ClassifiedError\(\s*)"([A-Z]\w+)",', harness))
    assert len(given) == 14
    assert given <= known
