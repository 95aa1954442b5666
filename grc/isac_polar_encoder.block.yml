id: isac_polar_encoder
label: Polar Encoder
category: '[ISAC]/Coding'
flags: [python]

parameters:
- id: n
  label: Codeword bits (n)
  dtype: int
  default: '64'
- id: k
  label: Payload bits (k)
  dtype: int
  default: '32'
- id: crc
  label: CRC
  dtype: enum
  default: None
  options: [None, "'crc6'", "'crc11'", "'crc16'", "'crc24a'", "'crc24b'", "'crc24c'"]
  option_labels: [None, CRC-6, CRC-11, CRC-16, CRC-24A, CRC-24B, CRC-24C]
  option_attributes:
    bits: [0, 6, 11, 16, 24, 24, 24]
- id: frozen
  label: Frozen positions
  dtype: raw
  default: None
  hide: part

inputs:
- {domain: stream, dtype: byte, label: bits}

outputs:
- {domain: stream, dtype: byte, label: coded}

asserts:
- ${ n in (8, 16, 32, 64, 128, 256, 512, 1024) }
- ${ 1 <= k <= n - int(crc.bits) }
- ${ frozen is None or len(frozen) == n - k - int(crc.bits) }

templates:
  imports: from gnuradio import isac
  make: isac.polar_encoder(${n}, ${k}, crc=${crc}, frozen=${frozen})

documentation: |-
  Encodes each k bits into a polar codeword of n bits. Both streams hold one bit in each byte.

  n is a power of two from 8 to 1024. The CRC's bits come on top of k.

  Frozen positions: None for the least reliable ones of 3GPP TS 38.212, or a list of n - k - (CRC bits) positions. There is no bit reversal.

file_format: 1
