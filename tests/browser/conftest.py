import pytest

from tests.support.project import make_project
from visionq import Preview


@pytest.fixture
def shoot(client, site):
    """Preview a page given as HTML."""

    def preview(html, **options):
        return client.submit(Preview(target=site.add("/", f"<!doctype html>{html}"), **options)).wait()

    return preview


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "my 项目")
