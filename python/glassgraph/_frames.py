"""Tables of molecules, and tables of edges with those of their nodes and graphs."""

import json
import re
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, is_a, objects, to_json
from ._molecules import MolSource, is_mol, written
from ._progress import Controls
from ._source import Source
from ._tables import Cells, cells, columns, first, is_default_index, named_cells
from .errors import InputError

Named = list[tuple[str, Cells]]
# As pandas reads an unnamed index back from CSV.
INDEX = "Unnamed: 0"
ID_ROLES = ("id", "source", "target", "graph id")
LARGEST_EXACT = 2**53


def from_table(
    table: Named, options: dict[str, Any], model: _native.Model | None, controls: Controls
) -> Source:
    """`options` may hold the tables `nodes` and `graphs`."""
    frames = {name: options.pop(name) for name in ("nodes", "graphs") if name in options}
    sides = {name: _keyed(frame) for name, frame in frames.items()}
    if not table or len(table[0][1]) == 0:
        raise InputError("the data is empty")
    if len(table) == 1:
        options.setdefault("smiles", table[0][0])
    texts, mols = _without_mols(table, options.get("smiles"))
    nodes, graphs = (
        columns(f"the table of {name}", sides[name]) if name in sides else None
        for name in ("nodes", "graphs")
    )
    how = to_json(options), model, controls
    native = _native.read_tables(columns("the data", texts), nodes, graphs, how)

    every = {"molecules": dict(table), "edges": dict(table)} | {
        name: dict(own) for name, own in sides.items()
    }
    used = [
        (own["role"], own["name"], every[own["table"]].get(own["name"], []))
        for own in json.loads(native.columns())
        if own["role"] in (*ID_ROLES, "structure")
    ]
    if native.is_molecules:
        chosen = next(mols.get(name) for role, name, _ in used if role == "structure")
        source = (
            MolSource(native, "molecules", mols=chosen) if chosen else Source(native, "molecules")
        )
        source.given_ids = next((own for role, _, own in used if role == "id" and len(own)), None)
        return source
    integers = frozenset(name for _, name, own in used if _is_whole(name, own))
    source = Source(native, "table", integer_columns=integers, is_listed=False)
    source.item_table = frames.get("nodes" if native.level == "node" else "graphs")
    if model is None and "id" not in options:
        for name in (name for role, name, _ in used if role == "id"):
            _refuse_two_ids(source, name, sides.get("nodes", []))
    return source


def _without_mols(table: Named, named: str | None) -> tuple[Named, dict[str, dict[int, Any]]]:
    """With SMILES in place of RDKit's molecules, and those of each column by position."""
    texts, mols = [], {}
    for name, column in table:
        if isinstance(column, list) and (name == named or is_mol(first(column))):
            if named not in (None, name):
                continue
            column, mols[name] = list(column), dict[int, Any]()
            for at, cell in enumerate(column):
                if not isinstance(cell, str) and is_mol(cell):
                    column[at], order = written(cell)
                    mols[name][at] = cell, order
        texts.append((name, column))
    return texts, mols


def _is_whole(name: str, ids: Cells) -> bool:
    """Whether ids are integers, which a gap among them may have made floats."""
    if not isinstance(first(ids), float | np.floating):
        return isinstance(first(ids), int | np.integer)
    if isinstance(ids, np.ndarray) and np.nanmax(np.abs(ids)) > LARGEST_EXACT:
        raise InputError(
            f"the ids in `{name}` are floats too large to be exact; use integers or text"
        )
    return True


def _distinct_integers(column: Cells) -> Array | None:
    if not isinstance(first(column), int | np.integer):
        return None
    values = column if isinstance(column, np.ndarray) else objects(column)
    return values if len(set(values.tolist())) == len(values) else None


def _keyed(frame: Any) -> Named:
    """With pandas' unnamed index, unless that only counts rows and a column may hold the ids."""
    found = named_cells(frame)
    if not is_a(frame, "pandas", "DataFrame") or frame.index.names != [None] or INDEX in frame:
        return found
    if is_default_index(frame.index) and any(
        _distinct_integers(own) is not None for _, own in found
    ):
        return found
    return [*found, (INDEX, cells(frame.index))]


def _refuse_two_ids(source: Source, chosen: str, nodes: Named) -> None:
    """An index of integers may be ids, or only what is left of the rows' numbers."""
    if INDEX not in dict(nodes) or re.fullmatch(r"(?i)(node|vertex)?[ _-]?(id)?", chosen):
        return
    linked = source.node_ids[np.unique(source.native.edges())]
    fitting = [
        name
        for name, own in nodes
        if (values := _distinct_integers(own)) is not None and np.isin(linked, values).mean() > 0.5
    ]
    if INDEX in fitting and len(fitting) > 1:
        raise InputError(
            f"the nodes' ids may be their table's index or its column `{fitting[0]}`; name the "
            "column with id=, or give the index a name with rename_axis('id')"
        )
