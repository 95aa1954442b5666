id: isac_deinterleaver
label: Pulse Deinterleaver
category: '[ISAC]/Coding'
flags: [python]

parameters:
- id: model
  label: Model
  dtype: string
  default: balanced

inputs:
- {domain: stream, dtype: float, label: llr}

outputs:
- {domain: stream, dtype: float, label: llr}

templates:
  imports: from gnuradio import isac
  make: isac.deinterleaver(isac.Model.load(${model}).interleaver)

documentation: |-
  Puts a pulse's LLRs back into codeword order. It stands between the AE Demapper and the Polar SCL Decoder.

  Model: a shipped name or a model folder, whose permutation is used. It is read once, at the start. Shipped models of one size all have the same permutation.

file_format: 1
