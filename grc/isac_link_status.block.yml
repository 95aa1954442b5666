id: isac_link_status
label: Link Status
category: '[ISAC]/Link'
flags: [python, need_qt_gui]

parameters:
- {id: receiver, label: Receiver ID, dtype: name, default: isac_receiver_0}
- {id: gui_hint, label: GUI Hint, dtype: gui_hint, hide: part}

inputs:
- {domain: message, id: frames}

templates:
  imports: from gnuradio import isac
  make: |-
    isac.link_status(lambda: self.${receiver}.counters())
    ${gui_hint() % ('self.%s.widget' % id)}

documentation: |-
  Shows a Receiver's Es/N0, carrier offset, model, packet counts and payload rate. Connect the Receiver's packets and lost ports to frames, and give its ID.

  Es/N0 and offset are means over the last 16 frames. A failed packet was found but not decoded; a missed one is known only from a gap in the sequence numbers.

file_format: 1
