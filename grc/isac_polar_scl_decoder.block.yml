id: isac_polar_scl_decoder
label: Polar SCL Decoder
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
- id: list_size
  label: List size
  dtype: int
  default: '8'
- id: adaptive
  label: Try SC first
  dtype: bool
  default: 'True'
  hide: ${ 'part' if int(crc.bits) >= 11 else 'all' }
- id: crc_tags
  label: Tag CRC verdicts
  dtype: enum
  default: "'failed'"
  options: ["'failed'", "'all'", "'none'"]
  option_labels: [Failed frames, All frames, No frames]
  hide: ${ 'part' if int(crc.bits) else 'all' }
- id: weights
  label: Weights
  dtype: raw
  default: None
  hide: part

inputs:
- {domain: stream, dtype: float, label: llr}

outputs:
- {domain: stream, dtype: byte, label: bits}

asserts:
- ${ n in (8, 16, 32, 64, 128, 256, 512, 1024) }
- ${ 1 <= k <= n - int(crc.bits) }
- ${ frozen is None or len(frozen) == n - k - int(crc.bits) }
- ${ list_size in (1, 2, 4, 8, 16, 32) }

templates:
  imports: from gnuradio import isac
  make: isac.polar_scl_decoder(${n}, ${k}, list_size=${list_size}, crc=${crc}, adaptive=${adaptive}, frozen=${frozen}, weights=${weights}, crc_tags=${crc_tags})

documentation: |-
  Decodes each n LLRs into k bits, one in each byte, by successive cancellation (SC) with a list. n, k, the CRC and the frozen positions must be the encoder's.

  A positive LLR means bit 1. The scale is free, an infinity is a certain bit, and 0 or NaN an erased one.

  List size: 1 (plain SC), 2, 4, 8, 16 or 32.

  Try SC first: with a CRC of 11 bits or more, only the frames that fail it after SC are list-decoded.

  Tag CRC verdicts: which frames get the boolean tag "crc_ok" on their first bit. A tag costs more than decoding a short frame does.

  Weights: None, or n - 1 trained factors from 0 to 4 on the check-node outputs of the decoding tree, root first.

file_format: 1
