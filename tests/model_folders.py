"""Model folders to damage."""

import hashlib
import json

from gnuradio import isac


def saved(name, folder):
    isac.Model.load(name).save(folder)
    return folder


def edit(folder, **changes):
    info = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(info | changes))


def replace_graph(folder, file, content):
    """As a careful stranger would: with the right checksum."""
    (folder / file).write_bytes(content)
    sums = {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in folder.glob("*.onnx")}
    edit(folder, sha256=sums)
