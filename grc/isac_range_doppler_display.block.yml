id: isac_range_doppler_display
label: Range-Doppler Display
category: '[ISAC]/Sensing'
flags: [python]

parameters:
- id: title
  label: Title
  dtype: string
  default: Range-Doppler map
- id: update_s
  label: Update period (s)
  dtype: real
  default: '0.1'
  hide: part
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  default: ''
  hide: part

inputs:
- {domain: message, id: maps}

asserts:
- ${ 0.01 <= update_s <= 60 }

templates:
  imports: from gnuradio import isac
  make: |-
    isac.range_doppler_display(${title}, ${update_s})
    ${gui_hint() % ('self.%s.widget' % id)}

documentation: |-
  A live map in metres and m/s, with the detections marked. It needs a QT GUI flowgraph.

  It shows the newest map and skips those that came between, so the stream never waits for it.

file_format: 1
