id: isac_channel
label: ISAC Channel
category: '[ISAC]/Simulation'
flags: [python]

parameters:
- id: snr_db
  label: Es/N0 (dB)
  dtype: real
  default: '10'
- id: fading
  label: Fading
  dtype: enum
  default: "'awgn'"
  options: ["'awgn'", "'rayleigh'"]
  option_labels: [None (AWGN), Rayleigh]
- id: seed
  label: Seed
  dtype: int
  default: '0'
  hide: part
- id: format
  label: Pulse format
  dtype: raw
  default: isac.PulseFormat()

inputs:
- {domain: stream, dtype: complex}

outputs:
- {domain: stream, dtype: complex}
- {domain: stream, dtype: complex, label: gains, optional: true}

asserts:
- ${ -100 <= snr_db <= 200 or snr_db == float('inf') }
- ${ seed >= 0 }

templates:
  imports: from gnuradio import isac
  make: isac.channel(${snr_db}, ${fading}, ${seed}, ${format})
  callbacks:
  - set_snr_db(${snr_db})

documentation: |-
  Adds white Gaussian noise at a true Es/N0 per carrier, for symbols of mean power 1. The same seed gives the same noise, and it never repeats.

  Fading: Rayleigh gives each carrier of each pulse a new gain of mean power 1. Connect the gains output to the Equalizer.

  The first pulse, and the first after each change of Es/N0, has an isac_noise_var tag for the Equalizer.

file_format: 1
