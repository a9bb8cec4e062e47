"""What can go wrong."""

from collections.abc import Sequence


class GlassgraphError(Exception):
    """The base of glassgraph's own exceptions."""


class InputError(GlassgraphError, ValueError):
    """The data, a model file or a setting is at fault."""


class UnreadableError(InputError):
    """Some molecules or rows cannot be read."""

    def __init__(self, message: str, positions: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.positions = list(positions)
        """Where they are in the input, from 0."""


class NotFittedError(GlassgraphError, ValueError, AttributeError):
    """An `Embedder` was used before `fit`. It is also scikit-learn's, once that is imported."""


class ComputeError(GlassgraphError, RuntimeError):
    """A job failed through no fault of its input, as when a loss is not finite."""


class UnseenWarning(UserWarning):
    """The data has values that the model never saw in training, and so ignores."""
