"""Connect torch's autograd across the process boundary.

A tensor that requires a gradient exists on both sides. Leaves are synchronised around each request,
and a backward pass continues in the worker. This module is imported only if the course uses torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from grader.protocol.codec import Reference, encode_value

ApplyOperation = Callable[..., Any]  # (operation, *arguments) -> result


@dataclass
class _Leaf:
    tensor: Any
    reference: Reference
    state: bytes  # its data and gradient, when both sides last agreed


class TensorBridge:
    def __init__(self, apply: ApplyOperation) -> None:
        self.apply = apply
        self._leaves: list[_Leaf] = []
        self._inputs: list[tuple[Any, Any]] = []  # a case's non-leaf tensors, with their leaves
        self._tensors: dict[int, Any] = {}  # by handle
        self._references: dict[int, Reference] = {}  # by address
        self._is_synchronising = False

    def import_tensor(self, handle: int, data: Any, role: str, gradient: Any) -> Any:
        """Return the local counterpart of the worker's tensor `handle`."""
        if handle not in self._tensors:
            reference = Reference("object", [handle])
            if role == "result":
                anchor = torch.zeros((), requires_grad=True)
                with torch.enable_grad():
                    tensor = _RemoteResult.apply(anchor, data, self, reference)
            else:
                tensor = torch.nn.Parameter(data) if role == "parameter" else data.requires_grad_()
                tensor.grad = gradient
                self._leaves.append(_Leaf(tensor, reference, _encode_state(tensor)))
            self._tensors[handle], self._references[id(tensor)] = tensor, reference
        return self._tensors[handle]

    def export_tensor(self, tensor: Any) -> Reference:
        if id(tensor) not in self._references:
            leaf = tensor if tensor.is_leaf else tensor.detach().requires_grad_()
            if leaf is not tensor:
                self._inputs.append((tensor, leaf))
            copy = self.apply("track_tensor", tensor.detach())
            reference = self._references[id(tensor)] = self._references[id(copy)]
            self._tensors[reference.parts[0]] = tensor
            del self._references[id(copy)]
            next(entry for entry in self._leaves if entry.tensor is copy).tensor = leaf
        return self._references[id(tensor)]

    def push_leaves(self) -> None:
        for leaf in self._leaves:
            if not self._is_synchronising and _encode_state(leaf.tensor) != leaf.state:
                leaf.state = _encode_state(leaf.tensor)
                self._synchronise("write_tensor", leaf.reference, *_get_state(leaf.tensor))

    def pull_leaves(self) -> None:
        if self._is_synchronising or not self._leaves:
            return
        states = self._synchronise("read_tensors", [leaf.reference for leaf in self._leaves])
        for leaf, (data, gradient) in zip(self._leaves, states, strict=False):
            leaf.tensor.data.copy_(data)
            leaf.tensor.grad = gradient
            leaf.state = _encode_state(leaf.tensor)

    def run_backward(self, reference: Reference, gradient: Any) -> None:
        self.apply("backward", reference, gradient)
        for tensor, leaf in list(self._inputs):
            if leaf.grad is not None:
                gradient, leaf.grad = leaf.grad, None
                tensor.backward(gradient, retain_graph=True)

    def _synchronise(self, operation: str, *arguments: Any) -> Any:
        self._is_synchronising = True
        try:
            return self.apply(operation, *arguments)
        finally:
            self._is_synchronising = False


class _RemoteResult(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, anchor: Any, data: Any, bridge: TensorBridge, reference: Any) -> Any:
        context.bridge, context.reference = bridge, reference
        return data.clone()

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        context.bridge.run_backward(context.reference, gradient.detach())
        return None, None, None, None


def _get_state(tensor: Any) -> tuple[Any, Any]:
    return tensor.detach(), None if tensor.grad is None else tensor.grad.detach()


def _encode_state(tensor: Any) -> bytes:
    return encode_value(_get_state(tensor))
