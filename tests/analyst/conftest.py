import pytest

from tests.analyst.analyst import Analyst
from tests.local.command_line import CommandLine


@pytest.fixture
def analyst(binary, tmp_path):
    return Analyst(CommandLine(binary, tmp_path))
