"""Writes sequences.json, what PyTorch's own modules learn from windows: python sequences.py"""
import json
import math
import pathlib
from collections.abc import Callable

import torch
from torch import Tensor, nn

# What a builder gives: the spec, the modules, the forward pass, and the weights in nn's layout.
Built = tuple[dict, nn.Module, Callable[[Tensor], Tensor], Callable[[], list[Tensor]]]

ROWS, INPUTS, WINDOW, BATCH, EPOCHS, RATE, DECAY, HUBER = 30, 2, 5, 16, 4, 0.02, 0.1, 0.8
torch.set_default_dtype(torch.float64)
torch.manual_seed(1)


def short(tensor: Tensor) -> Tensor:
    return (tensor * 100).round() / 100


def beside(*parts: Tensor) -> Tensor:
    return torch.cat([p.reshape(len(p), -1) for p in parts], 1)


def dense(layer: nn.Module) -> Tensor:
    return beside(layer.weight, layer.bias)


def recurrent(kind: str) -> Built:
    net = getattr(nn, kind.upper())(INPUTS, 3, num_layers=2, batch_first=True)
    for *_, second_bias in net.all_weights:
        if kind != "gru":  # which alone has two
            second_bias.requires_grad_(False).zero_()

    def matrices() -> list[Tensor]:
        layers = [beside(wi, bi, wh, bh) if kind == "gru" else beside(wi, wh, bi) for wi, wh, bi, bh in net.all_weights]
        return [m.split(3)[gate] for m in layers for gate in {"rnn": [0], "gru": [1, 0, 2], "lstm": [0, 3, 1, 2]}[kind]]

    return {"hidden": [3, 3]}, net, lambda x: net(x)[0][:, -1], matrices


def tcn(_: str) -> Built:
    first, skip, second = net = nn.ModuleList([nn.Conv1d(INPUTS, 3, 3), nn.Conv1d(INPUTS, 3, 1), nn.Conv1d(3, 3, 3, dilation=2)])

    def forward(x: Tensor) -> Tensor:
        h = first(nn.functional.pad(x.mT, (2, 0))).tanh() + skip(x.mT)
        return (second(nn.functional.pad(h, (4, 0))).tanh() + h)[:, :, -1]

    return {"hidden": [3, 3], "taps": 3, "residual": True}, net, forward, lambda: [beside(c.weight.mT, c.bias) for c in net]


def transformer(_: str) -> Built:
    project, positions = nn.Linear(INPUTS, 4), nn.Embedding(WINDOW, 4)
    blocks = [nn.TransformerEncoderLayer(4, 2, 8, dropout=0, activation=torch.tanh, batch_first=True) for _ in range(2)]

    def forward(x: Tensor) -> Tensor:
        x = project(x) + positions.weight
        for block in blocks:
            x = block(x, nn.Transformer.generate_square_subsequent_mask(WINDOW))
        return x[:, -1]

    def matrices() -> list[Tensor]:
        found = [dense(project), positions.weight.T]
        for b in blocks:
            q, k, v = beside(b.self_attn.in_proj_weight, b.self_attn.in_proj_bias).chunk(3)
            found += [k, v, q, *map(dense, [b.self_attn.out_proj, b.norm1, b.linear1, b.linear2, b.norm2])]
        return found

    return {"hidden": [4, 4], "heads": 2, "causal": True}, nn.ModuleList([project, positions, *blocks]), forward, matrices


def train(kind: str, build: Callable[[str], Built], x: Tensor, y: Tensor) -> dict:
    spec, body, forward, matrices = build(kind)
    output = nn.Linear(spec["hidden"][-1], 1)
    params = [p for p in [*body.parameters(), *output.parameters()] if p.requires_grad]
    for p in params:
        p.data.copy_(short(p.data + 0.1 * torch.randn_like(p)))
    start = torch.cat([m.flatten() for m in [*matrices(), dense(output)]]).tolist()

    groups = [{"params": [p for p in params if (p.dim() > 1) == decays], "weight_decay": DECAY * decays} for decays in (True, False)]
    optimizer = torch.optim.AdamW(groups, lr=RATE)
    windows, y = x.unfold(0, WINDOW, 1).mT, y[WINDOW - 1:]
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS * math.ceil(len(y) / BATCH))
    for _ in range(EPOCHS):
        for xb, yb in zip(windows.split(BATCH), y.split(BATCH)):
            optimizer.zero_grad()
            nn.functional.huber_loss(output(forward(xb))[:, 0], yb, delta=HUBER).backward()
            optimizer.step()
            schedule.step()
    spec |= {"kind": kind, "inputs": INPUTS, "window": WINDOW, "activation": "tanh", "huber": HUBER}
    return {"spec": spec, "start": start, "outputs": [round(v, 8) for v in output(forward(windows))[:, 0].tolist()]}


x, y = short(torch.randn(ROWS, INPUTS)), short(torch.randn(ROWS))
builders: dict[str, Callable[[str], Built]] = {"rnn": recurrent, "lstm": recurrent, "gru": recurrent, "tcn": tcn, "transformer": transformer}
golden = {"torch": torch.__version__, "batch": BATCH, "epochs": EPOCHS, "rate": RATE, "decay": DECAY, "inputs": x.tolist(), "targets": y.tolist(),
              "cases": [train(kind, build, x, y) for kind, build in builders.items()]}
pathlib.Path(__file__).with_name("sequences.json").write_text(json.dumps(golden, separators=(",", ":")) + "\n")
