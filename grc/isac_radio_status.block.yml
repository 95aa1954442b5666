id: isac_radio_status
label: Radio Status
category: '[ISAC]/Radio'
flags: [python, need_qt_gui]

parameters:
- {id: radio, label: USRP block ID, dtype: name, default: isac_usrp_sink_0}
- {id: gui_hint, label: GUI Hint, dtype: gui_hint, hide: part}

templates:
  imports: from gnuradio import isac
  make: |-
    isac.radio_status(lambda: self.${radio}.status())
    ${gui_hint() % ('self.%s' % id)}

documentation: |-
  Shows what the radio of a Timed USRP Sink or Source has granted, what it refused, and its late bursts, underflows, overflows and clipping, each with its remedy. Give that block's ID.

file_format: 1
