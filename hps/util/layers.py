"""Building blocks of small CNNs."""

from __future__ import annotations

import platform

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from hps.util.devices import memory_format


class Conv(nn.Module):
    """Convolution, batch norm and, unless `linear`, a ReLU."""

    def __init__(
        self, before: int, after: int, size: int = 3, stride: int = 1, linear: bool = False
    ):
        super().__init__()
        padding = size // 2 if size % 2 else 0
        self.conv = nn.Conv2d(before, after, size, stride, padding, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(after)
        self.linear = linear

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(self.conv(x))
        return x if self.linear else x.relu_()


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Conv(width, width), Conv(width, width, linear=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x)).add_(x).relu_()


class PackedConv(nn.Module):
    """A trained `Conv` for oneDNN on a CPU, with its ReLU fused. torch would lay the weights out
    anew in every call; this keeps the layout that suits each shape of input."""

    MOST_SHAPES = 64

    def __init__(self, layer: Conv) -> None:
        super().__init__()
        self.conv, self.activation = layer.conv, "none" if layer.linear else "relu"
        self.packed: dict[torch.Size, Tensor] = {}

    def forward(self, x: Tensor) -> Tensor:
        conv, onednn = self.conv, torch.ops.mkldnn
        how = conv.padding, conv.stride, conv.dilation, conv.groups
        if (weight := self.packed.get(x.shape)) is None:
            if len(self.packed) >= self.MOST_SHAPES:
                self.packed.clear()
            weight = onednn._reorder_convolution_weight(conv.weight, *how, x.shape)
            self.packed[x.shape] = weight
        return onednn._convolution_pointwise(x, weight, conv.bias, *how, self.activation, [], "")


def for_inference(model: nn.Module, device: torch.device, half: bool) -> None:
    """Merge each batch norm into its convolution, and move the model to the device. It can then
    no longer be trained."""
    for layer in list(model.eval().modules()):
        if isinstance(layer, Conv) and isinstance(layer.norm, nn.BatchNorm2d):
            layer.conv, layer.norm = fuse_conv_bn_eval(layer.conv, layer.norm), nn.Identity()
    dtype = torch.bfloat16 if half else torch.float32
    model.requires_grad_(False).to(device, dtype, memory_format=memory_format(device))  # type: ignore[call-overload]
    if device.type == "cpu" and _has_onednn(dtype):
        for parent in list(model.modules()):
            for name, layer in list(parent.named_children()):
                if isinstance(layer, Conv):
                    setattr(parent, name, PackedConv(layer))


def _has_onednn(dtype: torch.dtype) -> bool:
    if not torch.backends.mkldnn.is_available() or platform.machine() not in ("x86_64", "AMD64"):
        return False
    return dtype is torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
