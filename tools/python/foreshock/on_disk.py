"""An array that xarray reads only in the parts that are asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from foreshock.series import Array, Key


@dataclass
class OnDisk(BackendArray):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[Key], Array]

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(
            key, self.shape, indexing.IndexingSupport.BASIC, self.read
        )

    def labelled(self, dims: Sequence[str]) -> xr.Variable:
        return xr.Variable(dims, indexing.LazilyIndexedArray(self))
