"""On a Ray instance of the tests' own, which listens on loopback and contacts nothing else."""

import ipaddress
import os
import signal
import site
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import glassgraph
from glassgraph import Embedder, InputError, UnreadableError


@pytest.fixture(scope="module")
def ray():
    # A short path, since Ray's sockets go in it.
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        # Without this file Ray asks the clouds' metadata services where it is, even with usage
        # statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        patch.setenv("PYTHONUSERBASE", site.getuserbase())
        patch.setenv("HOME", home)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Despite its name, this is what keeps Ray to loopback on Linux too. It is read on import.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        import glassgraph.ray

        assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
        with pytest.raises(InputError, match="call ray.init first"):
            glassgraph.ray.fit_seeds(Embedder(), ["CC"], [0])
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            # Looking for these would ask a metadata service too.
            resources={"TPU": 0},
            include_dashboard=False,
            object_store_memory=100 * 2**20,
            _temp_dir=home,
        )
        try:
            yield ray
        finally:
            ray.shutdown()


def processes():
    """Those that this test's instance started."""
    import psutil

    return psutil.Process().children(recursive=True)


class Killer(threading.Thread):
    """Kills the first of this instance's workers whose title says that it runs `task`."""

    def __init__(self, task, ready=lambda: True):
        super().__init__(daemon=True)
        self.task, self.ready, self.killed, self.over = task, ready, None, False

    def run(self):
        import psutil

        while not self.over:
            for process in processes() if self.ready() else ():
                try:
                    title = "".join(process.cmdline()[:1])
                except psutil.Error:
                    continue
                if title.startswith("ray::") and self.task in title:
                    os.kill(process.pid, signal.SIGKILL)
                    self.killed = process.pid
                    return
            time.sleep(0.01)

    def __enter__(self):
        self.start()

    def __exit__(self, kind, *_):
        self.over = True
        self.join()
        assert kind or self.killed


def assert_same(output, model, *shards):
    table = pq.read_table(output / "embeddings")
    vectors = np.stack([table[name].to_numpy() for name in model.get_feature_names_out()], 1)
    alone = [model.embed(shard) for shard in shards]
    np.testing.assert_array_equal(vectors, np.vstack([own.vectors for own in alone]))
    scores = np.concatenate([one.scores for own in alone for one in own.explanations])
    np.testing.assert_array_equal(pq.read_table(output / "edges")["score"], scores)
    whole = model.transform([own for shard in shards for own in shard])
    np.testing.assert_array_equal(vectors, whole)
    return table


def test_shards_give_what_one_process_does_though_a_worker_dies(ray, model, smiles, tmp_path):
    (tmp_path / "in").mkdir()
    parts = [smiles[at:] * 10 for at in range(6)]
    for at, part in enumerate(parts):
        if at % 2:
            lines = ["id,smiles", *(f"m{at}_{row},{own}" for row, own in enumerate(part))]
        (tmp_path / f"in/{at}.{'csv' if at % 2 else 'smi'}").write_text(
            "\n".join(lines if at % 2 else part)
        )
    output = tmp_path / "out"
    with Killer("_embed_shard", lambda: any(tmp_path.glob("*.partial/result/edges"))):
        shards = glassgraph.ray.embed(model, tmp_path / "in", output)
    table = assert_same(output, model, *parts)
    assert shards["embedded"].tolist() == list(map(len, parts))
    assert table["id"].to_pylist() == [
        f"m{at}_{row}" if at % 2 else str(row) for at in range(6) for row in range(len(parts[at]))
    ]
    (tmp_path / "in/0.sdf").write_text("no molecule")
    with pytest.raises(InputError, match="0.sdf"):
        glassgraph.ray.embed(model, tmp_path / "in", tmp_path / "failed")
    assert sorted(own.name for own in tmp_path.iterdir()) == ["in", "out"]
    with pytest.raises(FileExistsError):
        glassgraph.ray.embed(model, tmp_path / "in", tmp_path / "in")


def test_a_ray_dataset_keeps_its_order(ray, model, smiles, tmp_path):
    rows = [{"structure": own, "code": f"c{at}"} for at, own in enumerate(smiles)]
    dataset = ray.data.from_items(rows, override_num_blocks=5)
    options = {"rows_per_shard": 40, "smiles": "structure", "id": "code"}
    shards = glassgraph.ray.embed(model, dataset, tmp_path / "out", **options)
    assert shards["first_row"].tolist() == [0, 32, 64]
    assert assert_same(tmp_path / "out", model, smiles[:32], smiles[32:64], smiles[64:])[
        "id"
    ].to_pylist() == [r["code"] for r in rows]


def test_an_unreadable_molecule_leaves_no_folder_unless_it_may_be_left_out(
    ray, model, smiles, tmp_path
):
    shard = tmp_path / "one.smi"
    shard.write_text("\n".join([*smiles[:9], "C1CC", *smiles[9:]]))
    with pytest.raises(UnreadableError, match="one.smi: line 10"):
        glassgraph.ray.embed(model, [shard], tmp_path / "out")
    assert list(tmp_path.iterdir()) == [shard]
    with pytest.raises(InputError, match="twice"):
        glassgraph.ray.embed(model, [shard, shard], tmp_path / "out")
    lenient = Embedder.load(model.save(tmp_path / "model"), errors="nan")
    assert (
        glassgraph.ray.embed(lenient, str(tmp_path / "*.smi"), tmp_path / "out")[0]["rejected"] == 1
    )
    assert_same(tmp_path / "out", model, smiles)


def test_seeds_give_what_one_process_does(ray, smiles):
    model = Embedder(dim=16, epochs=2)
    for seed, fitted in zip([4, 0], glassgraph.ray.fit_seeds(model, smiles, [4, 0]), strict=True):
        alone = Embedder(dim=16, epochs=2, seed=seed).fit(smiles)
        assert fitted.get_params() == alone.get_params()
        np.testing.assert_array_equal(fitted.transform(smiles), alone.transform(smiles))
    with pytest.raises(UnreadableError, match="^the molecule at position 1"):
        glassgraph.ray.fit_seeds(model, ["CC", "C1CC"], [0])


def test_depths_give_what_one_process_does_though_a_worker_dies(ray):
    data, options = glassgraph.generate("tree-cycles"), {"depths": [1, 3], "seeds": 3, "epochs": 60}
    with Killer("_train"):
        spread = glassgraph.ray.inspect(data, **options)
    alone = glassgraph.inspect(data, **options)
    assert spread.figures == alone.figures
    np.testing.assert_array_equal(spread.probabilities, alone.probabilities)


def test_the_instance_keeps_to_loopback(ray):
    import psutil

    addresses = set()
    for process in processes():
        try:
            ends = [end for own in process.net_connections() for end in (own.laddr, own.raddr)]
        except psutil.Error:
            continue
        addresses |= {ipaddress.ip_address(end.ip.removeprefix("::ffff:")) for end in ends if end}
    assert addresses and all(address.is_loopback for address in addresses), addresses
