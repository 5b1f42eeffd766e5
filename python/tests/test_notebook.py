"""The example notebook, in a real kernel."""

from pathlib import Path

import nbclient
import nbformat

NOTEBOOK = Path(__file__).parent.parent / "examples/python/hunt.ipynb"


def test_it_goes_from_a_sweep_to_a_figure():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=".", timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = {}
    for output in outputs:
        for kind, content in output.get("data", {}).items():
            shown[kind] = shown.get(kind, "") + content
    assert '<progress value="1.000">' in shown["text/html"]
    assert "<pre>The subtraction game" in shown["text/html"]
    assert "verified, with digest" in shown["text/html"]
    assert "Record periods" in shown["image/svg+xml"]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
