"""What an inspection found."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import _native
from .._arrays import Array
from .._files import write_whole
from ..errors import InputError
from ..report import Report
from ..table import Table


class Inspection:
    """What `inspect` found. It prints as its diagnosis, and shows as its report in a notebook.

    Attributes:
        diagnosis: The conclusions in plain words.
        findings: What looks wrong: its `kind`, `layer`, `classes` and `message`. It is empty for
            a healthy model.
        layers: A row of figures for each layer; in a sweep, for each layer of each depth.
        tables: Each table that the command writes as CSV, by name. One without rows is left out.
        figures: Everything, as in the command's `fsam.json`.
        recommended_depth: That of a sweep.
        captured: For a torch model, a row for each call of a module with weights: the `layer`
            that it became or why it was `skipped`, its `module`, which `call` of that it was,
            what `then` followed it, and its `neurons`.
        task: What a torch model's output was taken for, if that could be told.
        classes: The classes of a sweep's recommended model, or of a saved classifier.
        probabilities: Nodes × `classes`, from that model.
        ids: The id of each of those nodes.
    """

    def __init__(
        self,
        found: _native.Found,
        *,
        captured: Sequence[dict[str, Any]] = (),
        task: str | None = None,
        ids: Array | None = None,
    ) -> None:
        self.diagnosis: str = found.diagnosis
        self.figures: dict[str, Any] = json.loads(found.figures)
        self.findings = Table(self.figures["findings"])
        self.tables: dict[str, Table] = {
            name: Table(dict(zip(own, row, strict=True)) for row in zip(*own.values(), strict=True))
            for name, own in json.loads(found.tables).items()
        }
        self.layers = self.tables["layers"]
        self._report = Report(found.page)
        self.recommended_depth: int | None = self.figures.get("recommended_depth")
        self.captured, self.task = Table(captured), task
        answers = found.answers()
        self.classes: list[str] | None = answers[0] if answers else None
        self.probabilities = answers[1].reshape(-1, len(answers[0])) if answers else None
        self.ids = ids if answers else None
        self._model = found.model

    def report(self) -> Report:
        """The page with the co-activation graphs, heat maps and confusions."""
        return self._report

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes the report as one HTML file, replacing any that is there."""
        return self._report.save(path)

    def save_model(self, path: str | os.PathLike[str]) -> Path:
        """Writes a sweep's recommended classifier, which `inspect(path, data)` runs on new data."""
        return write_whole(path, self._model_file())

    def _model_file(self) -> bytes:
        if self._model is None:
            raise InputError("only a sweep over depths trains a model")
        return self._model

    def __repr__(self) -> str:
        return self.diagnosis

    def _repr_html_(self) -> str:
        return self._report._repr_html_()
