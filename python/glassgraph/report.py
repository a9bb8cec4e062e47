"""HTML pages."""

import os
from html import escape
from pathlib import Path

from ._files import write_whole


class Report:
    """A self-contained page, as the command's `report.html` is. It shows in a notebook."""

    def __init__(self, html: str) -> None:
        self.html = html
        """The whole page."""

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes the page, replacing any file that is there."""
        return write_whole(path, self.html.encode())

    def __repr__(self) -> str:
        return f"<Report of {len(self.html) / 1e6:.1f} MB; write it with .save(path)>"

    def _repr_html_(self) -> str:
        # Without `allow-same-origin`, the page cannot reach the notebook.
        return (
            '<iframe sandbox="allow-scripts allow-downloads" title="glassgraph report" '
            f'style="width:100%;height:780px;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )
