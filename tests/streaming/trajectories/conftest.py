"""Reads a map's page back, without a browser."""

import base64
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest


def unpacked(value):
    if "bdata" in value:
        return np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).astype(float)
    return value


@pytest.fixture
def read_map():
    def read(path):
        page = Path(path).read_text("utf-8")
        script = page[page.rindex("Plotly.newPlot(") :]
        decode = json.JSONDecoder(object_hook=unpacked).raw_decode
        traces, end = decode(script, script.index("["))
        layout, _ = decode(script, script.index("{", end))
        frames, captions = [], []
        if "sliders" in layout:
            listed, _ = decode(script, script.index("[", script.index("Plotly.addFrames(")))
            frames = [frame["data"] for frame in listed]
            captions = [step["label"] for step in layout["sliders"][0]["steps"]]
        return SimpleNamespace(
            page=page, traces=traces, layout=layout, frames=frames, captions=captions
        )

    return read
