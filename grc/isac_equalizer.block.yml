id: isac_equalizer
label: Equalizer
category: '[ISAC]/OFDM'
flags: [python]

parameters:
- id: noise_var
  label: Noise variance
  dtype: real
  default: '0.1'
  hide: part

inputs:
- {domain: stream, dtype: complex, label: symbols}
- {domain: stream, dtype: complex, label: gains, optional: true}

outputs:
- {domain: stream, dtype: complex, label: symbols}
- {domain: stream, dtype: float, label: var, optional: true}

asserts:
- ${ noise_var >= 0 }

templates:
  imports: from gnuradio import isac
  make: isac.equalizer(${noise_var})
  callbacks:
  - set_noise_var(${noise_var})

documentation: |-
  Divides each symbol by its carrier's gain, and puts out its noise variance beside it: the AE Demapper's two inputs. With no gains connected, they are 1.

  Noise variance: that of a symbol before equalising. An isac_noise_var tag, as the ISAC Channel sends, replaces it.

  A NaN or a gain of 0 gives an erasure: a symbol of 0 with an infinite variance.

file_format: 1
