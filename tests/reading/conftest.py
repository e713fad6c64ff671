import pytest

pytest.register_assert_rewrite("tests.reading.reader")

from tests.reading.reader import Reader  # noqa: E402


@pytest.fixture
def sonde(binary, tmp_path):
    return Reader(binary, tmp_path)
