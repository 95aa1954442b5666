id: isac_interleaver
label: Pulse Interleaver
category: '[ISAC]/Coding'
flags: [python]

parameters:
- id: model
  label: Model
  dtype: string
  default: balanced

inputs:
- {domain: stream, dtype: byte, label: bits}

outputs:
- {domain: stream, dtype: byte, label: bits}

templates:
  imports: from gnuradio import isac
  make: isac.interleaver(isac.Model.load(${model}).interleaver)

documentation: |-
  Spreads the bits of a pulse's codewords over its carriers. It stands between the Polar Encoder and the Mapper.

  Model: a shipped name or a model folder, whose permutation is used. It is read once, at the start. Shipped models of one size all have the same permutation.

file_format: 1
