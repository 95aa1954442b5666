"""Runs arrays through blocks in a real flowgraph."""

import time

import numpy as np
import pmt
from gnuradio import blocks, gr

SOURCES = {"uint8": blocks.vector_source_b, "float32": blocks.vector_source_f}
SINKS = {1: (blocks.vector_sink_b, np.uint8), 4: (blocks.vector_sink_f, np.float32)}


def random_bits(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 2, shape, np.uint8)


def random_symbols(shape, seed=0):
    pairs = np.random.default_rng(seed).standard_normal((*shape, 2), np.float32)
    return pairs.view(np.complex64)[..., 0] * np.float32(0.5**0.5)


def tag(offset, key="mark", value=None):
    value = pmt.to_pmt(offset if value is None else value)
    return gr.python_to_tag({"offset": offset, "key": pmt.intern(key), "value": value})


def source(items, tags=(), repeat=False):
    make = SOURCES.get(items.dtype.name, blocks.vector_source_c)
    block = make(items.ravel().tolist(), repeat, 1, list(tags))
    block.set_max_noutput_items(1 << 30)  # with tags, it emits all its items or none
    return block


class Sink:
    def __init__(self, graph, block, port=0):
        item_size = block.output_signature().sizeof_stream_item(port)
        make, self.dtype = SINKS.get(item_size, (blocks.vector_sink_c, np.complex64))
        self.block = make()
        graph.connect((block, port), self.block)

    @property
    def items(self):
        return np.array(self.block.data(), self.dtype)

    def tags(self, key="mark"):
        """(offset, value) of each tag with that key."""
        found = [t for t in self.block.tags() if str(t.key) == key]
        return [(t.offset, pmt.to_python(t.value)) for t in found]


def run_block(block, *inputs, outputs=1, tags=(), chunk=1 << 20):
    """Feeds `inputs` to the block's ports, the first one with `tags`, `chunk` items at a time.

    Returns a Sink for each output.
    """
    graph = gr.top_block()
    for port, items in enumerate(inputs):
        graph.connect(
            source(items, () if port else tags), blocks.copy(items.itemsize), (block, port)
        )
    sinks = [Sink(graph, block, port) for port in range(outputs)]
    graph.run(chunk)
    return sinks[0] if outputs == 1 else sinks


def wait_until(condition):
    """Fails before the tests' timeout, which would end the whole run."""
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
