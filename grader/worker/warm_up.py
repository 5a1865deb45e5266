"""Run typical code in the zygote, so that no worker repeats its one-time costs.

Those are lazy imports, numpy's dispatch caches, and the interpreter's specialisation of bytecode.
"""

from importlib import import_module

import numpy as np

from grader.protocol.codec import encode_value
from grader.protocol.messages import Call, CallbackResult, encode_message
from grader.worker.dispatcher import Dispatcher
from grader.worker.loader import Loader

_REPEAT_COUNT = 10  # Python specialises a function after eight calls
# Not in _SOURCE, since every reset would then compare their attributes.
_COMMON_MODULES = ("bisect", "copy", "dataclasses", "graphlib", "heapq", "statistics")
_SOURCE = """
import numpy as np

def compute(X, y, scale):
    for A in (X, X.astype(int), X > 1):
        A.sum(axis=0), A.mean(axis=0), A.max(), A.min(), A.argmax(), A.argmin(), A.any(), A.all()
        A + X, A * 2, A / scale, A - X, A ** 2, A @ X, A == 1, A < X, A <= 0.5, abs(A), A[y]
        np.sum(A), np.mean(A), np.max(A), np.min(A), np.argmax(A), np.argsort(A), np.cumsum(A)
    np.log(np.exp(X)), np.sqrt(X), np.maximum(X, 0), np.clip(X, 0, 1), np.where(X > 1, X, -X)
    np.unique(y, return_counts=True), np.bincount(y), np.flatnonzero(y), np.var(X), np.cov(X)
    np.vstack([X, X]), np.stack([y, y]), np.outer(y, y), np.einsum("ij,ij->i", X, X), np.diag(X)
    np.linalg.inv(X), np.linalg.eigh(X), np.linalg.slogdet(X), np.linalg.norm(X), np.zeros_like(X)
    np.unique(y), np.unique(X, axis=0), np.median(X), np.quantile(X, 0.5), np.isin(y, y), np.std(X)
    np.linalg.svd(X), np.linalg.pinv(X), np.linalg.cholesky(X), np.linalg.lstsq(X, y), np.trace(X)
    np.allclose(X, X), np.logaddexp(X, 0), np.column_stack([y, y]), np.sort(y), np.tile(y, 2)
    rng = np.random.default_rng(0)
    rng.permutation(2), rng.choice(2), rng.integers(2), rng.normal(size=2), rng.random(2)
    return np.linalg.solve(X + np.eye(2), np.array([1, 2])), float(X.sum()), [y[0]]
"""


def warm_up() -> None:
    for name in _COMMON_MODULES:
        import_module(name)
    arguments = np.array([[3.0, 1.0], [1.0, 2.0]]), np.arange(2), 0.5
    call = Call("module", "compute", encode_value([arguments, {}]))
    loader = Loader({"module": ("module.py", _SOURCE)}, ["numpy"])
    dispatcher = Dispatcher(loader, lambda callback: CallbackResult(b""))
    for _ in range(_REPEAT_COUNT):
        encode_message(dispatcher.execute(call))
        dispatcher.release_handles()
        loader.reset()
