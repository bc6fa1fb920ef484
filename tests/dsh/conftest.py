import pytest

from tests.dsh.harness import VERSIONS, Dsh


@pytest.fixture(params=VERSIONS)
def dsh(request, tmp_path):
    return Dsh(request.param, tmp_path)
