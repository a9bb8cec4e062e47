"""The package among threads, signals, child processes and other libraries."""

import inspect
import multiprocessing
import os
import pty
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import glassgraph
from glassgraph import Embedder

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
ENDLESS = "glassgraph.Embedder(epochs=10**6, dim=8, {}).fit(['CCO', 'CCN', 'CC=O'])"


def python(code, **pipes):
    return subprocess.Popen([sys.executable, "-c", f"import glassgraph, sys\n{code}"], **pipes)


def test_no_other_library_is_imported():
    code = """
before = set(sys.modules)
[getattr(glassgraph, name) for name in glassgraph.__all__]
found = glassgraph.Embedder(epochs=1, dim=8).fit(['CCO', 'CCN']).embed(['CCO', 'CCN'])
found.explanations[0].to_svg(), found.report(), found.evaluate()
print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = python(code, stdout=subprocess.PIPE, text=True).communicate()[0].split()
    assert {name for name in loaded if not name.startswith(("_", "cython"))} == {
        "numpy",
        "glassgraph",
    }


def test_ctrl_c_ends_training_and_leaves_the_package_usable():
    code = f"""
try:
    {ENDLESS.format("progress=True")}
except KeyboardInterrupt:
    print(glassgraph.Embedder(epochs=1, dim=8).fit_transform(['CCO', 'CCN']).shape)
"""
    child = python(code, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        next(line for line in child.stderr if line.startswith("Training"))
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "(2, 8)\n"
    finally:
        child.kill()


def test_a_terminal_gets_a_bar_unasked():
    ours, theirs = pty.openpty()
    child, seen = python(ENDLESS.format(""), stderr=theirs), b""
    os.close(theirs)
    try:
        while b"\rTraining [" not in seen:
            seen += os.read(ours, 999)
    finally:
        child.kill()
        os.close(ours)


def test_a_notebook_shows_progress_and_pictures():
    import nbformat
    from nbclient import NotebookClient

    cells = [
        "import glassgraph; model = glassgraph.Embedder(dim=8, epochs=300, progress=True)",
        "model.fit(['CCO', 'CCN']).explain(['CCO'])[0]",
        "model.embed(['CCO', 'CCN']).report()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    updates = []

    class Client(NotebookClient):
        def process_message(self, message, *rest):
            updates.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *rest)

    Client(notebook, timeout=120).execute()
    assert any(text.startswith("Training [") for text in updates)
    assert notebook.cells[1].outputs[-1].data["text/html"].startswith("<svg")
    assert notebook.cells[2].outputs[-1].data["text/html"].startswith("<iframe")


def test_other_threads_run_meanwhile():
    # With so long an interval, a thread that waits for the GIL gets it only if that is released.
    interval, seen, started = sys.getswitchinterval(), [], threading.Event()
    model = Embedder(epochs=20, dim=8).fit(["CCO", "CCN"])
    thread = threading.Thread(target=lambda: (started.wait(), seen.append(True)))
    thread.start()
    sys.setswitchinterval(1000)
    try:
        started.set()
        model.fit(["CCO", "CCN"])
        assert seen
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_child_processes_of_one_that_has_worked(model, smiles, start):
    known = model.transform(smiles)
    with multiprocessing.get_context(start).Pool(2) as pool:
        for found in pool.map_async(model.transform, [smiles] * 3).get(timeout=120):
            assert_array_equal(found, known)


def test_the_command_is_included(command):
    assert glassgraph.__version__ in command("--version")
    assert "nothing.csv" in command("data", "info", "nothing.csv", status=2)


def test_all_that_is_public_has_a_docstring():
    for name in set(glassgraph.__all__) - {"__version__"}:
        own = getattr(glassgraph, name)
        members = [member for title, member in vars(own).items() if not title.startswith("_")]
        assert all(map(inspect.getdoc, [own, *members])), name


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_and_writes_its_report(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [str(example)])
    runpy.run_path(str(example), run_name="__main__")
    [report] = tmp_path.glob("*.html")
    assert 'id="data"' in report.read_text()
