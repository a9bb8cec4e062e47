"""Collections and sweeps that are spread over a Ray cluster. It needs `glassgraph[ray]`.

Call `ray.init` first. Results are those of one process, also if a worker dies on the way.
"""

import csv
import glob
import json
import math
import os
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from . import _native, inspection
from ._arrays import to_json
from ._files import MODEL
from ._progress import Controls, controls
from .dataset import Dataset
from .embedder import Embedder
from .errors import ComputeError, GlassgraphError, InputError, UnreadableError, UnseenWarning
from .inspection import Inspection
from .table import Table

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
    import ray
except ImportError as error:
    raise ImportError(f"{error}; install it with: pip install 'glassgraph[ray]'") from error

__all__ = ["embed", "fit_seeds", "inspect"]

_TABLES = ("embeddings", "edges", "clusters")
_ID_COLUMNS = ("id", "graph", "source", "target")


def embed(
    model: Embedder,
    shards: Any,
    output: str | os.PathLike[str],
    *,
    rows_per_shard: int | None = None,
    cpus: int = 1,
    progress: bool | None = None,
    **columns: Any,
) -> Table:
    """Embeds and explains a sharded collection, into a new folder of Parquet tables.

    The folder appears whole or not at all. Its `embeddings`, `edges` and `clusters` are those of
    `glassgraph embed --model` for each shard, partitioned by `shard`.

    Args:
        model: A fitted `Embedder`. With `errors="nan"`, unreadable molecules are listed under
            `rejected` and left out; otherwise the first is an error.
        shards: A list of files, a folder of them, a pattern such as `"library/*.sdf"`, or a Ray
            dataset with a row per molecule.
        output: The new folder. Every worker must see it, and the files, at the same path.
        rows_per_shard: The most rows in each shard of a Ray dataset; by default 100,000.
        cpus: The cores, and threads, for each shard.
        progress: As for `Embedder`.
        **columns: What the columns are for, as for `Dataset`: `smiles=`, `id=` and so on.

    Returns:
        A row for each `shard`: its `path`, its `first_row` in the whole collection, and how many
        rows were `embedded` and `rejected`. It is also written as `shards.parquet`.
    """
    _check_cluster(cpus)
    model._check_fitted()
    options = to_json(Dataset(None, **columns)._options)
    is_dataset = isinstance(shards, ray.data.Dataset)
    if rows_per_shard is not None and (not is_dataset or rows_per_shard < 1):
        raise InputError("rows_per_shard must be at least 1, and applies only to a Ray dataset")
    paths = [] if is_dataset else _files(shards)
    output = Path(output).expanduser().resolve()
    _check_free(output)
    output.parent.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=f"{output.name}.", suffix=".partial", dir=output.parent))
    try:
        (work / "result").mkdir()
        model.save(work / "result" / MODEL)
        with controls(None, progress) as how:
            paths = paths or _staged(shards, rows_per_shard or 100_000, work, how)
            items = [{"shard": at, "path": str(path)} for at, path in enumerate(paths)]
            each = partial(_embed_shard, work=work, options=options, threads=cpus)
            jobs = ray.data.from_items(items, override_num_blocks=len(items))
            done = {}
            for row in jobs.map(each, num_cpus=cpus).iter_rows():
                own = done[row["shard"]] = json.loads(row["outcome"])
                _check_outcome(own, f"shard {row['shard']}" if is_dataset else row["path"], model)
                how[1]("Embedding", len(done), len(items), "shards")
        table, rows = Table(), 0
        for item in items:
            counts = {name: done[item["shard"]][name] for name in ("embedded", "rejected")}
            table.append(
                item | ({"path": None} if is_dataset else {}) | {"first_row": rows} | counts
            )
            rows += sum(counts.values())
        pq.write_table(pa.Table.from_pylist(table), work / "result/shards.parquet")
        _unify_ids(work / "result")
        _check_free(output)
        (work / "result").rename(output)
    finally:
        # Under another name, workers that are still running can add nothing to it.
        shutil.rmtree(work.rename(f"{work}.partial"), ignore_errors=True)
    if unseen := sorted({column for own in done.values() for column in own["unseen"]}):
        message = f"Some values of {', '.join(unseen)} were not seen in training."
        warnings.warn(message, UnseenWarning, stacklevel=2)
    return table


def fit_seeds(
    model: Embedder,
    X: Any,
    seeds: Iterable[int],
    y: Any = None,
    *,
    cpus: int = 1,
    progress: bool | None = None,
) -> list[Embedder]:
    """A copy of `model` for each seed, each fitted to `X` by a worker with `cpus` cores."""
    _check_cluster(cpus)
    params = model.get_params()
    shared = ray.put((params | {"settings": _anywhere(params["settings"])}, _anywhere(X), y))
    with controls(None, progress) as how:
        fitted = _spread(_fit, shared, list(seeds), cpus, how)
    return [own.set_params(**params | {"seed": own.seed}) for own in fitted]


def inspect(
    data: Any,
    *,
    labels: Any = None,
    settings: inspection.Settings = None,
    cpus: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Inspection:
    """`glassgraph.inspect(data)`, with each classifier trained by a worker with `cpus` cores.

    `options` are those of a sweep: `depths`, `seeds`, `seed`, `width`, `widths`, `epochs`,
    `architecture` and `snapshots`. The analysis runs in this process, on `threads` threads.
    """
    _check_cluster(cpus)
    if unknown := options.keys() - {"seed", *inspection._SWEEP}:
        raise TypeError(f"`{min(unknown)}` does not apply to a sweep")
    data = _anywhere(data)
    shared = ray.put((data, labels))
    with controls(threads, progress) as how:
        spread = partial(_spread, _train, shared, cpus=cpus, how=how)
        return inspection._sweep(data, labels, inspection._settings(settings, options), spread, how)


def _check_cluster(cpus: int) -> None:
    # Left to itself, Ray would start an instance that listens on the network.
    if not ray.is_initialized():
        raise InputError("call ray.init first, to join a cluster or start a local one")
    if not isinstance(cpus, int) or cpus < 1:
        raise InputError(f"cpus must be a whole number from 1, not {cpus!r}")


def _anywhere(data: Any) -> Any:
    """Data that means the same on a worker, whose working folder may differ."""
    if isinstance(data, str | os.PathLike):
        return Path(data).expanduser().absolute()
    if isinstance(data, Dataset):
        data, state = Dataset(None), data.__getstate__()
        sides = {
            name: own for name, own in state["_options"].items() if name in ("nodes", "graphs")
        }
        options = state["_options"] | {name: _anywhere(own) for name, own in sides.items()}
        vars(data).update(state, _data=_anywhere(state["_data"]), _options=options)
    return list(data) if hasattr(data, "__next__") else data


def _spread(
    work: Callable[..., Any], shared: Any, units: Sequence[Any], cpus: int, how: Controls
) -> list[Any]:
    """`work(shared, unit, cpus)` for each unit, in order. Ray repeats one whose worker dies."""
    task = ray.remote(num_cpus=cpus)(work)
    pending = results = [task.remote(shared, unit, cpus) for unit in units]
    try:
        while pending:
            how[1]("Working", len(results) - len(pending), len(results), "tasks")
            ready, pending = ray.wait(pending, timeout=0.2)
            ray.get(ready)
        return list(ray.get(results))
    except ray.exceptions.RayTaskError as error:
        raise error.cause if isinstance(error.cause, GlassgraphError) else error from None
    finally:
        for result in pending:
            ray.cancel(result)


def _fit(shared: tuple[dict[str, Any], Any, Any], seed: int, threads: int) -> Embedder:
    params, X, y = shared
    if isinstance(params["settings"], dict):
        # A default `seed` would not override it.
        params["settings"] = params["settings"] | {"seed": seed}
    return Embedder(**params).set_params(seed=seed, threads=threads, progress=False).fit(X, y)


def _train(shared: tuple[Any, Any], unit: str, threads: int) -> bytes:
    with controls(threads, False) as how:
        return _native.train_unit(inspection._read(*shared, how).native, unit, how)


def _files(shards: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    if not isinstance(shards, str | os.PathLike):
        paths = [Path(own).expanduser() for own in shards]
    elif (given := Path(shards).expanduser()).is_dir():
        # Such names are of checksums and markers, like `_SUCCESS`.
        paths = sorted(own for own in given.iterdir() if not own.name.startswith((".", "_")))
    else:
        paths = (
            [given] if given.exists() else sorted(map(Path, glob.glob(str(given), recursive=True)))
        )
    if not paths:
        raise InputError(f"there are no shards in {shards}")
    seen = set()
    for path in paths:
        if (real := path.resolve(strict=True)) in seen:
            raise InputError(f"{path} is among the shards twice")
        seen.add(real)
    return [path.absolute() for path in paths]


def _check_free(output: Path) -> None:
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise FileExistsError(f"{output} exists, and is never replaced; choose another folder")


def _staged(dataset: Any, rows: int, work: Path, how: Controls) -> list[Path]:
    """Writes a Ray dataset as Parquet shards, in its own order."""
    dataset = ray.data.Dataset.copy(dataset, _deep_copy=True)
    dataset.context.execution_options.preserve_order = True
    dataset = dataset.materialize()
    if (count := dataset.count()) == 0:
        raise InputError("the data is empty")
    blocks = dataset.repartition(math.ceil(count / rows)).to_arrow_refs()
    paths = [work / f"shard-{at}.parquet" for at in range(len(blocks))]
    _spread(_write_block, None, list(zip(blocks, paths, strict=True)), 1, how)
    return paths


def _write_block(_: None, unit: tuple[Any, Path], threads: int) -> None:
    with tempfile.NamedTemporaryFile(dir=unit[1].parent, delete=False) as file:
        pq.write_table(ray.get(unit[0]), file)
    os.replace(file.name, unit[1])


def _embed_shard(item: dict[str, Any], work: Path, options: str, threads: int) -> dict[str, Any]:
    """Each table moves into place whole, under a fixed name, so doing this twice does no harm."""
    try:
        if not work.is_dir():
            raise InputError(f"a worker cannot see {work.parent}; choose a shared folder")
        with tempfile.TemporaryDirectory(dir=work) as scratch, controls(threads, False) as how:
            run = Path(scratch) / "run"
            _native.embed_shard(Path(item["path"]), work / "result" / MODEL, run, options, how)
            outcome = _outcome(run)
            for name in [*(f"{table}.parquet" for table in _TABLES), "rejected.csv"]:
                if (file := run / name).exists():
                    table = work / "result" / file.stem
                    for folder in (table, table / f"shard={item['shard']:06}"):
                        folder.mkdir(exist_ok=True)
                    file.replace(folder / f"part{file.suffix}")
    except GlassgraphError as error:
        # Ray Data would bury it in an exception of its own.
        outcome = {"error": str(error), "is_input": isinstance(error, InputError)}
    return item | {"outcome": json.dumps(outcome)}


def _outcome(run: Path) -> dict[str, Any]:
    rejected = []
    if (run / "rejected.csv").exists():
        with open(run / "rejected.csv", encoding="utf-8-sig", newline="") as file:
            rejected = list(csv.DictReader(file))
    unseen = json.loads((run / "run.json").read_bytes())["unseen"]
    return {
        "embedded": pq.read_metadata(run / "embeddings.parquet").num_rows,
        "rejected": len(rejected),
        "first": rejected[:1],
        "unseen": sorted({own["column"] for own in unseen}),
    }


def _check_outcome(outcome: dict[str, Any], shard: str, model: Embedder) -> None:
    if "error" in outcome:
        raise (InputError if outcome["is_input"] else ComputeError)(outcome["error"])
    for first in outcome["first"] if model.errors != "nan" else ():
        raise UnreadableError(
            f"{shard}: line {first['line']} cannot be read ({first['reason']}); with "
            "errors='nan', such records are listed and left out"
        )


def _unify_ids(result: Path) -> None:
    """Makes numbers text if other shards have text ids, so that all read as one table."""
    for table in _TABLES:
        schemas = {file: pq.read_schema(file) for file in result.glob(f"{table}/*/*")}
        fields = (field for schema in schemas.values() for field in schema)
        texts = {
            own.name: own for own in fields if own.name in _ID_COLUMNS and own.type == pa.string()
        }
        for file, schema in schemas.items():
            wanted = pa.schema([texts.get(field.name, field) for field in schema])
            if wanted.types != schema.types:
                pq.write_table(pq.ParquetFile(file).read().cast(wanted), file)
