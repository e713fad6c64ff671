"""The harness as the runner starts it, but with no wall around it."""

import datetime
import io
import json
import subprocess
import sys
from decimal import Decimal

import main
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


class Harness:
    def __init__(self, root):
        self.folder = root / "scratch"
        self.folder.mkdir()
        self.tables = [["orders", str(root / "orders.parquet")], ["stores", str(root / "stores.parquet")]]
        pd.DataFrame({"amount": [1, 2, 6]}).to_parquet(self.tables[0][1])
        pd.DataFrame({"city": ["Oslo"]}).to_parquet(self.tables[1][1])
        self.printed = ""

    def run(self, source, flags=()):
        scratch = str(self.folder)
        process = subprocess.run(
            [sys.executable, "-s", "-B", *flags, main.__file__, json.dumps(self.tables)],
            input=source,
            cwd=scratch,
            env={"HOME": scratch, "TMPDIR": scratch, "MPLCONFIGDIR": f"{scratch}/matplotlib", "MPLBACKEND": "Agg"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        self.printed = process.stdout
        assert process.returncode == 0, self.printed
        return json.loads((self.folder / "outcome.json").read_text())


@pytest.fixture
def harness(tmp_path):
    return Harness(tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "result = df['amount'].sum()",
        "def analyze(df):\n    return np.sum(df['amount'])",
        "def analyze(tables):\n    return tables['orders']['amount'].sum()",
        "def analyze(df):\n    return 0\nresult = 9",
        "import sys\nif __name__ == '__main__':\n    result = 9\n    sys.exit(0)\nresult = 0",
        "import os\nos.mkdir('inner')\nos.chdir('inner')\nresult = 9",
        "import pickle\nclass Total:\n    value = 9\nresult = pickle.loads(pickle.dumps(Total())).value",
        "import threading\nthreading.Thread(target=threading.Event().wait).start()\nresult = 9",
        "import sys\nsys.stdout.close()\nresult = 9",
        "import os\ntry:\n    os.system('true')\nexcept OSError:\n    result = 9",
        "\ufeffresult = 9\r\n",
    ],
)
def test_a_script_of_any_usual_shape_gives_its_answer(harness, source):
    assert harness.run(source) == {"output": {"facts": {"result": 9}, "table": None, "chart": None}}


def test_what_is_printed_goes_to_the_runner_in_order(harness):
    harness.run("import sys\nprint('é')\nprint('two', file=sys.stderr)\nprint('three', end='')\nresult = 1")
    assert harness.printed == "é\ntwo\nthree"


def test_only_the_tables_and_libraries_that_a_program_uses_are_loaded(harness):
    harness.tables.append(["broken", str(harness.folder / "absent.parquet")])
    source = """
import sys
heavy = {'matplotlib', 'scipy', 'sklearn', 'statsmodels'} & set(sys.modules)
result = {'city': tables['stores']['city'][0], 'listed': 'broken' in tables, 'heavy': len(heavy)}
"""
    assert harness.run(source)["output"]["facts"] == {"city": "Oslo", "listed": True, "heavy": 0}


def test_a_shown_figure_is_the_chart(harness):
    outcome = harness.run("import matplotlib.pyplot as plt\ndf.plot()\nplt.show()")
    assert outcome["output"]["chart"]["png"].startswith("iVBOR")
    assert "Warning" not in harness.printed


def test_a_cut_table_is_written_whole(harness):
    table = harness.run("result = pd.DataFrame({'n': range(700)}).rename_axis('id')")["output"]["table"]
    whole = pd.read_csv(harness.folder / "table.csv")
    assert (list(whole), len(whole)) == (table["columns"], table["total_rows"]) == (["id", "n"], 700)


def test_files_of_the_program_are_not_taken_for_those_of_the_harness(harness):
    outcome = harness.run("df.to_csv('table.csv')\ndf.to_json('outcome.json')\nresult = 1")
    assert outcome["output"]["facts"] == {"result": 1}
    assert not (harness.folder / "table.csv").exists()


def test_the_harness_does_not_write_through_a_link(harness, tmp_path):
    target = tmp_path / "target"
    target.write_text("untouched")
    outcome = harness.run(f"import os\nos.symlink({str(target)!r}, 'table.csv')\nresult = list(range(700))")
    assert "failure" in outcome
    assert target.read_text() == "untouched"


@pytest.mark.parametrize("call", ["os.system('echo > started')", "os.execl('/bin/sh', 'sh', '-c', 'echo > started')"])
def test_a_process_that_would_fail_silently_is_refused_aloud(harness, call):
    assert harness.run(f"import os\n{call}\nresult = 1")["failure"]["reason"] == "ProcessDenied"
    assert not (harness.folder / "started").exists()


def test_a_traceback_has_source_lines_and_no_harness_frame(harness):
    failure = harness.run("def analyze(df):\n    return tables['shops']")["failure"]
    assert failure["reason"] == "UnknownTable"
    assert "return tables['shops']" in failure["traceback"]
    assert "main.py" not in failure["traceback"]


@pytest.mark.parametrize("source", ["result = = 1", "result = 1\0"])
def test_a_program_that_does_not_parse_is_a_syntax_error(harness, source):
    assert harness.run(source)["failure"]["reason"] == "SyntaxError"


@pytest.mark.parametrize(
    ("limit", "program", "reason"),
    [
        ("RLIMIT_DATA, (1 << 30,) * 2", "kept = []\nwhile True:\n    kept.append(bytes(50_000))", "OutOfMemory"),
        ("RLIMIT_FSIZE, (1 << 20,) * 2", "open('large', 'wb').write(bytes(2 << 20))", "DiskFull"),
    ],
)
def test_a_program_that_reaches_a_limit_is_still_reported(harness, limit, program, reason):
    outcome = harness.run(f"import resource\nresource.setrlimit(resource.{limit})\n{program}")
    assert outcome["failure"]["reason"] == reason


def test_an_interpreter_without_pandas_says_what_to_install(harness):
    failure = harness.run("result = 1", flags=["-S"])["failure"]
    assert failure["reason"] == "SandboxUnavailable"
    assert "pip install pandas pyarrow" in failure["message"]
    assert "SONDE_PYTHON" in failure["message"]


def test_a_table_looks_as_it_would_from_read_csv(tmp_path):
    columns = {
        "small": pa.array([100, 120], pa.int8()),
        "gappy": pa.array([1, None]),
        "price": pa.array([Decimal("1.50"), Decimal("2.25")]),
        "region": pa.array(["north", None]).dictionary_encode(),
        "paid": pa.array([True, False]),
        "sent": pa.array([True, None]),
        "blank": pa.nulls(2),
        "day": pa.array([datetime.date(2024, 3, 1), None]),
    }
    pq.write_table(pa.table(columns), tmp_path / "table.parquet")
    text = f"{','.join(columns)}\n100,1,1.50,north,True,True,,2024-03-01\n120,,2.25,,False,,,\n"
    expected = pd.read_csv(io.StringIO(text), parse_dates=["day"]).astype({"day": "datetime64[us]"})

    frame = main.read_table(str(tmp_path / "table.parquet"))
    pd.testing.assert_frame_equal(frame, expected)
    frame.loc[0, "small"] = 5
    assert frame["small"].tolist() == [5, 120]


def test_scikit_learn_works_where_proc_exists_but_cannot_be_read(harness):
    source = """
import sys

def refuse(event, arguments):
    if event == 'open' and str(arguments[0]).startswith('/proc/'):
        raise PermissionError(13, 'refused', arguments[0])

sys.addaudithook(refuse)
from sklearn.cluster import KMeans
result = KMeans(2, n_init=5, random_state=0).fit(df).cluster_centers_.max()
"""
    assert harness.run(source) == {"output": {"facts": {"result": 6}, "table": None, "chart": None}}
