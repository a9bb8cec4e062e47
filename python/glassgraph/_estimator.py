"""scikit-learn's conventions for a transformer, without importing it."""

import sys
from importlib import import_module
from inspect import signature
from typing import Any, Self

from ._arrays import Array, is_a
from .errors import InputError, NotFittedError


class Transformer:
    """Its parameters are those of `__init__`, which only stores them."""

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: own.default for name, own in signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, by name."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Changes parameters. Those of training take effect at the next `fit`."""
        if unknown := params.keys() - self._defaults().keys():
            raise InputError(f"{min(unknown)!r} is none of the parameters {list(self._defaults())}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        usual = self._defaults()
        changed = (
            f"{name}={own!r:.60}" for name, own in self.get_params().items() if own != usual[name]
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )

    def set_output(self, *, transform: str | None = None) -> Self:
        """Has `transform` return a `pandas` or `polars` frame, or by `default` an array."""
        if transform not in (None, "default", "pandas", "polars"):
            raise InputError(
                f"transform must be 'default', 'pandas' or 'polars', not {transform!r}"
            )
        if transform is not None:
            # `clone` copies the attribute of this name.
            self._sklearn_output_config = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` returns."""
        raise NotImplementedError

    def _as_output(self, values: Array, given: Any, index: Any) -> Any:
        """A frame keeps the index of what was `given`, unless its rows have their own `index`."""
        sklearn = sys.modules.get("sklearn")
        kind = sklearn.get_config()["transform_output"] if sklearn else "default"
        kind = getattr(self, "_sklearn_output_config", {}).get("transform", kind)
        if kind == "default":
            return values
        frame, names = import_module(kind).DataFrame, self.get_feature_names_out().tolist()
        if kind == "polars":
            return frame(values, schema=names, orient="row")
        index = index()
        if index is None and is_a(given, "pandas", "Series", "DataFrame"):
            index = given.index
        return frame(values, index=index, columns=names, copy=False)


def not_fitted(message: str) -> NotFittedError:
    """An error that `except` catches under either library's name."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    if theirs is None:
        return NotFittedError(message)
    members = {"__reduce__": lambda own: (not_fitted, own.args)}
    both: type[NotFittedError] = type("NotFittedError", (NotFittedError, theirs), members)
    return both(message)
