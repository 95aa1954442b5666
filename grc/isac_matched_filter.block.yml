id: isac_matched_filter
label: Matched Filter
category: '[ISAC]/Sensing'
flags: [python]

parameters:
- id: format
  label: Pulse format
  dtype: raw
  default: isac.PulseFormat()
- id: first_cell
  label: First range cell
  dtype: int
  default: '0'
- id: cells
  label: Range cells
  dtype: int
  default: '64'

inputs:
- {domain: stream, dtype: complex, label: sent}
- {domain: stream, dtype: complex, label: echo}

outputs:
- {domain: stream, dtype: complex, label: profile}

asserts:
- ${ 1 <= cells <= 16384 }
- ${ max(-first_cell, first_cell + cells) <= min(32768, 256 * format.pulse_samples) }

templates:
  imports: from gnuradio import isac
  make: isac.matched_filter(${format}, ${first_cell}, ${cells})

documentation: |-
  Correlates the echo with the body of each sent pulse, and puts out one range profile for each pulse. An echo of complex amplitude a peaks at a.

  A range cell is one sample of delay. The window may start before 0, and may reach into other pulses' intervals.

  gain_db() returns the SNR at a target's peak over the SNR of one echo sample: 18.06 dB for a body of 64 samples.

file_format: 1
