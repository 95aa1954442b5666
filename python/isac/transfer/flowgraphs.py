"""Runs the link between packets and any block of samples: a recording's or a radio's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from gnuradio import gr


@contextmanager
def running(*chain: Any) -> Iterator[gr.top_block]:
    """Connects the blocks in a row and starts them. On leaving it stops them, and raises the
    `error` of any that failed, which is the cause of whatever else went wrong."""
    graph = gr.top_block()
    graph.connect(*chain)
    graph.start()
    try:
        yield graph
    finally:
        graph.stop()
        graph.wait()
        for block in chain:
            if error := getattr(block, "error", None):
                raise error if isinstance(error, Exception) else RuntimeError(error)


def send_packets(packets: Iterable[bytes], transmitter: Any, *sink: Any) -> None:
    """Returns once the last burst has reached the last block of `sink`."""
    with running(transmitter, *sink) as graph:
        for packet in packets:
            transmitter.send(packet)
        transmitter.close()
        graph.wait()
