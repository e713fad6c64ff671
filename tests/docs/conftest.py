from tests.local.conftest import postgres, sonde  # noqa: F401
