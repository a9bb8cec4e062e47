"""What a torch `DataLoader` draws from its dataset."""

from typing import Any

from ._arrays import is_a
from .errors import InputError


def drawn_positions(loader: Any) -> list[int] | None:
    """Each position once and rising, whatever it shuffles or drops; none if its dataset has none."""
    kind = type(loader)
    if kind.__module__.startswith("torch_geometric") and not hasattr(loader, "follow_batch"):
        raise InputError(f"pass the whole `Data`, or a DataLoader, not a {kind.__name__}")
    if is_a(loader.dataset, "torch.utils.data", "IterableDataset"):
        return None
    if is_a(loader.sampler, "torch.utils.data", "RandomSampler", "WeightedRandomSampler"):
        return list(range(len(loader.dataset)))
    if loader.batch_size is None and loader.batch_sampler is not None:
        return sorted({int(at) for batch in loader.batch_sampler for at in batch})
    return sorted(set(map(int, getattr(loader.sampler, "indices", loader.sampler))))
