"""The Python package beside the command. Prints Markdown, and fails if their numbers differ.

GLASSGRAPH_DATA=FOLDER python bench/package.py
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from run import Run, data, glassgraph, median, run

REPEATS = 3
# Each sets `seconds`, which leaves out Python's start and NumPy's import.
START = """
import json, sys, time, warnings, numpy as np
warnings.simplefilter("ignore")
out, data, start = *sys.argv[1:], time.perf_counter()
from glassgraph import Embedder, inspect
"""
END = "\nseconds = time.perf_counter() - start"
EMBED = """
found = {}.embed(data)
found.explanations.scores, found.clusters, found.motifs()
np.save(out, found.vectors[found.clusters >= 0])
"""
INSPECT = """
np.save(out, [own["accuracy"] for own in inspect(data, seeds=2).figures["depths"]])
"""
ONE_MOLECULE = """
model, times = Embedder.load(out, errors="nan"), []
for line in open(data).read().split()[1:1001]:
    start = time.perf_counter()
    model.transform([line.split(",")[0]])
    times.append(time.perf_counter() - start)
seconds = np.quantile(times, {})
"""


def python(code: str, *arguments: Path, repeats: int = REPEATS) -> Run:
    script = f"{START}{code}\nprint(json.dumps({{'seconds': seconds}}))"
    return median(run(sys.executable, "-c", script, *arguments).own_time() for _ in range(repeats))


def main(scratch: Path) -> None:
    out, saved, model = scratch / "out", scratch / "python.npy", scratch / "model"
    hiv, cora = data("moleculenet/HIV.csv"), data("citation_npz/cora.npz")
    glassgraph(model, "embed", data("moleculenet/BBBP.csv"), "--no-report")
    fit, load = "Embedder().fit(data)", f"Embedder.load({str(model)!r}, errors='nan')"
    jobs = {
        "`embed`, Mutagenicity": (["embed"], data("mutagenicity"), EMBED.format(fit)),
        "`embed`, Cora": (["embed"], cora, EMBED.format(fit)),
        "`embed --model`, HIV.csv": (
            ["embed", "--model", str(model / "model.safetensors")],
            hiv,
            EMBED.format(load),
        ),
        "`inspect --seeds 2`, Cora": (["inspect", "--seeds", "2"], cora, INSPECT),
    }
    print("| Work | Command, s | Python, s | Ratio |\n|---|---|---|---|")
    for name, (words, path, code) in jobs.items():
        # Python's `inspect` always makes its report.
        words += ["--no-report"] if words[0] == "embed" else []
        command = median(glassgraph(out, *words, path)[0] for _ in range(REPEATS)).seconds
        ours = python(code + END, saved, path).seconds
        if words[0] == "embed":
            known = np.load(out / "embeddings.npy")
        else:
            known = [
                own["accuracy"] for own in json.loads((out / "fsam.json").read_text())["depths"]
            ]
        np.testing.assert_array_equal(np.load(saved), known)
        print(f"| {name} | {command:.2f} | {ours:.2f} | {ours / command:.2f} |", flush=True)
    print(f"\nImporting, after NumPy: {1000 * python(END, out, out, repeats=11).seconds:.0f} ms")
    for name, share in {"median": 0.5, "95th percentile": 0.95}.items():
        seconds = python(ONE_MOLECULE.format(share), model, hiv).seconds
        print(f"Transforming one molecule, {name}: {1000 * seconds:.2f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
