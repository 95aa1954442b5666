id: isac_ber_probe
label: BER Probe
category: '[ISAC]/Simulation'
flags: [python]

parameters:
- id: window_bits
  label: Window (bits)
  dtype: int
  default: '128'

inputs:
- {domain: stream, dtype: byte, label: sent}
- {domain: stream, dtype: byte, label: decoded}

outputs:
- {domain: stream, dtype: float, label: ber, optional: true}

asserts:
- ${ 1 <= window_bits <= 2**24 }

templates:
  imports: from gnuradio import isac
  make: isac.ber_probe(${window_bits})

documentation: |-
  Compares two streams of bits, one in each byte, and puts out the bit error rate of each window.

  bits() and errors() return the totals over all whole windows so far.

file_format: 1
