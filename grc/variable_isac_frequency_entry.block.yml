id: variable_isac_frequency_entry
label: Frequency Entry
category: '[ISAC]/Radio'
flags: [show_id, python, need_qt_gui]

parameters:
- {id: label, label: Label, dtype: string, default: Frequency}
- {id: value, label: Default (Hz), dtype: real, default: '0'}
- {id: gui_hint, label: GUI Hint, dtype: gui_hint, hide: part}

value: ${ value }

asserts:
- ${ value >= 0 }

templates:
  imports: from gnuradio import isac
  var_make: self.${id} = ${id} = ${value}
  make: |-
    self._${id}_entry = isac.frequency_entry(${label}, self.${id}, self.set_${id})
    ${gui_hint() % ('self._%s_entry' % id)}
  callbacks:
  - self.set_${id}(${value})
  - self._${id}_entry.show_value(${id})

documentation: |-
  A variable in hertz with a text field, which takes 2.45G, 915 MHz or 2.4e9. It changes only when you press Enter. Text that is no frequency is pointed out, and changes nothing.

  An empty field means 0, at which a Timed USRP Sink transmits nothing.

file_format: 1
