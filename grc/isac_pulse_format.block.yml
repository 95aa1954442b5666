id: variable_isac_pulse_format
label: Pulse Format
category: '[ISAC]/OFDM'
flags: [show_id, python]

parameters:
- id: carriers
  label: Carriers
  dtype: int
  default: '64'
- id: zero_guard
  label: Guard
  dtype: enum
  default: 'False'
  options: ['False', 'True']
  option_labels: [Cyclic prefix, Zeros]
- id: guard
  label: Guard samples
  dtype: int
  default: '16'
- id: oversampling
  label: Oversampling
  dtype: int
  default: '1'
- id: silence
  label: Silence samples
  dtype: int
  default: '0'

value: ${ isac.PulseFormat(carriers, guard, str(zero_guard) == 'True', oversampling, silence) }

asserts:
- ${ 2 <= carriers <= 4096 }
- ${ 0 <= guard <= carriers }
- ${ 1 <= oversampling <= 16 }
- ${ silence >= 0 and (carriers + guard + silence) * oversampling <= 2**20 }

templates:
  imports: from gnuradio import isac
  var_make: self.${id} = ${id} = isac.PulseFormat(${carriers}, ${guard}, ${zero_guard}, ${oversampling}, ${silence})

documentation: |-
  The geometry of a pulse. Give this variable's ID to every block that asks for a pulse format. It cannot change while the flowgraph runs.

  Carriers: as many as the model has.

  Guard: a cyclic prefix stands before the pulse's body, and zeros after it. Zeros keep the body's low sidelobes on both sides of a target.

  Oversampling: a wider IFFT. Guard and silence count samples before oversampling.

  Silence: zeros between one pulse and the next.

file_format: 1
