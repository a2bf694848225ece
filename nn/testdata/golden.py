"""Writes golden.json, the training curves that PyTorch gives: python golden.py"""
import itertools
import json
import pathlib

import torch
from torch import Tensor

ROWS, INPUTS, BATCH, EPOCHS = 45, 3, 20, 8
CASES = [
    {"hidden": [5], "activation": "relu", "classes": 0, "optimizer": "adam", "rate": 0.02, "l2": 0.05, "clip": 0},
    {"hidden": [4, 3], "activation": "tanh", "classes": 3, "optimizer": "adam", "rate": 0.03, "l2": 0.01, "clip": 0.2},
    {"hidden": [4], "activation": "sigmoid", "classes": 2, "optimizer": "sgd", "rate": 0.3, "l2": 0.02, "clip": 0},
    {"hidden": [3, 3], "activation": "relu", "classes": 0, "optimizer": "sgd", "rate": 0.05, "l2": 0.1, "clip": 0.3},
]


def short(tensor: Tensor) -> Tensor:
    return (tensor.double() * 100).round() / 100


def flat(layers: list[torch.nn.Linear]) -> list[float]:
    """Unit after unit: its input weights, then its bias."""
    return torch.cat([torch.cat([l.weight, l.bias[:, None]], 1).flatten() for l in layers]).tolist()


def train(case: dict, x: Tensor, weight: Tensor, order: Tensor) -> dict:
    widths = [INPUTS, *case["hidden"], max(case["classes"], 1)]
    layers = [torch.nn.Linear(a, b).double() for a, b in itertools.pairwise(widths)]
    params = [p for l in layers for p in l.parameters()]
    for p in params:
        p.data = short(p.data)
    y = short(x[:, 0] * x[:, 1] + x[:, 2] + 0.3 * torch.randn(ROWS))
    if case["classes"]:
        y = (y + case["classes"] / 2).clamp(0, case["classes"] - 1).long()
    start = flat(layers)

    groups = [{"params": [l.weight for l in layers], "weight_decay": case["l2"]}, {"params": [l.bias for l in layers]}]
    if case["optimizer"] == "adam":
        optimizer = torch.optim.Adam(groups, lr=case["rate"])
    else:
        optimizer = torch.optim.SGD(groups, lr=case["rate"], momentum=0.9)
    losses = []
    for epoch in order:
        total = 0.0
        for rows in epoch.split(BATCH):
            h = x[rows]
            for l in layers[:-1]:
                h = getattr(torch, case["activation"])(l(h))
            out = layers[-1](h)
            if case["classes"]:
                each = torch.nn.functional.cross_entropy(out, y[rows], reduction="none")
            else:
                each = (out[:, 0] - y[rows]) ** 2 / 2
            each = each * weight[rows] / weight.mean()
            optimizer.zero_grad()
            each.mean().backward()
            if case["clip"]:
                torch.nn.utils.clip_grad_norm_(params, case["clip"])
            optimizer.step()
            total += each.sum().item()
        losses.append(round(total / ROWS, 8))
    return case | {"targets": y.tolist(), "start": start, "losses": losses, "end": [round(w, 8) for w in flat(layers)]}


torch.manual_seed(1)
x, weight = short(torch.randn(ROWS, INPUTS)), short(3 * torch.rand(ROWS))
order = torch.stack([torch.randperm(ROWS) for _ in range(EPOCHS)])
golden = {"torch": torch.__version__, "batch": BATCH, "inputs": x.tolist(), "weights": weight.tolist(), "order": order.tolist(),
              "cases": [train(case, x, weight, order) for case in CASES]}
pathlib.Path(__file__).with_name("golden.json").write_text(json.dumps(golden, separators=(",", ":")) + "\n")
