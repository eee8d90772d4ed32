import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture
def out(tmp_path):
    """Where a test's run goes."""
    return tmp_path / "run"
