"""A front-end project on real packages."""

from tests.support.stack import ROOT

PACKAGES = ROOT / "tests" / "browser" / "project" / "node_modules"


def make_project(folder, without=()):
    (folder / "node_modules").mkdir(parents=True)
    for package in PACKAGES.iterdir():
        if not package.name.startswith(".") and package.name not in without:
            (folder / "node_modules" / package.name).symlink_to(package)
    (folder / "package.json").write_text('{"type": "module"}')
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def texts(result):
    return [element.text for element in result.elements if element.text]


def kinds(result):
    return [problem.kind for problem in result.problems]
