"""Check ONNX files, and run each on a CSV of features, as `assay features` prints it.

    python score.py FEATURES.csv MODEL.onnx...

Prints a JSON list with each model's metadata and its outputs on every row that
ends a window. The outputs are text, since JSON has no NaN.
"""

import csv
import json
import sys
from collections import defaultdict

import numpy as np
import onnx
import onnxruntime

Row = dict[str, str]


def windows(rows: list[Row], length: int) -> list[list[Row]]:
    """Return each run of that many rows of one symbol."""
    history: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        history[row["symbol"]].append(row)
    return [own[end - length : end] for own in history.values() for end in range(length, len(own) + 1)]


def score(path: str, rows: list[Row]) -> dict[str, object]:
    """Run a model, knowing only what its file says of it."""
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    metadata = session.get_modelmeta().custom_metadata_map
    names = json.loads(metadata["features"])
    examples = windows(rows, int(metadata["window"]))

    features, *embedded = session.get_inputs()
    values = [[[float(row[name] or "nan") for name in names] for row in example] for example in examples]
    feed = {features.name: np.array(values, np.float32).reshape(-1, *features.shape[1:])}
    for given in embedded:
        feed[given.name] = np.array([example[-1][given.name] for example in examples], object)

    whole = session.run(None, feed)
    alone = session.run(None, {name: batch[-1:] for name, batch in feed.items()})
    outputs = {}
    for port, batch, last in zip(session.get_outputs(), whole, alone, strict=True):
        np.testing.assert_allclose(last, batch[-1:], atol=1e-5, err_msg=f"{path}: a batch of one differs")
        outputs[port.name] = {
            f"{example[-1]['time']} {example[-1]['symbol']}": [repr(y) for y in ys.ravel().tolist()]
            for example, ys in zip(examples, batch, strict=True)
        }
    return {"metadata": metadata, "outputs": outputs}


def main() -> None:
    """Score the models that the command line names."""
    with open(sys.argv[1], newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    json.dump([score(path, rows) for path in sys.argv[2:]], sys.stdout)


if __name__ == "__main__":
    main()
