id: isac_polar_scl_decoder
label: Polar SCL Decoder
category: '[ISAC]/Coding'
flags: [python]

parameters:
- id: scheme
  label: Scheme
  dtype: enum
  default: plain
  options: [plain, nr_uplink, pulse, object]
  option_labels: [Plain, 5G uplink, Pulse, PolarCode object]
- id: code
  label: Code
  dtype: raw
  default: isac.PolarCode(64, 32)
  hide: ${ 'none' if scheme == 'object' else 'all' }
- id: n
  label: Codeword bits (n)
  dtype: int
  default: '64'
  hide: ${ 'all' if scheme == 'object' else 'none' }
- id: k
  label: Payload bits (k)
  dtype: int
  default: '32'
  hide: ${ 'all' if scheme == 'object' else 'none' }
- id: crc
  label: CRC
  dtype: enum
  default: None
  options: [None, "'crc6'", "'crc11'", "'crc16'", "'crc24a'", "'crc24b'", "'crc24c'"]
  option_labels: [None, CRC-6, CRC-11, CRC-16, CRC-24A, CRC-24B, CRC-24C]
  option_attributes:
    bits: [0, 6, 11, 16, 24, 24, 24]
  hide: ${ 'none' if scheme in ('plain', 'pulse') else 'all' }
- id: frozen
  label: Frozen positions
  dtype: raw
  default: None
  hide: ${ 'part' if scheme == 'plain' else 'all' }
- id: list_size
  label: List size
  dtype: int
  default: '8'
- id: adaptive
  label: Adaptive
  dtype: bool
  default: 'True'
  hide: ${ 'part' if scheme in ('nr_uplink', 'object') or int(crc.bits) >= 11 else 'all' }
- id: crc_tags
  label: Tag CRC verdicts
  dtype: enum
  default: "'failed'"
  options: ["'failed'", "'all'", "'none'"]
  option_labels: [Failed frames, All frames, No frames]
  hide: ${ 'part' if scheme in ('nr_uplink', 'object') or int(crc.bits) else 'all' }
- id: weights
  label: Weights
  dtype: raw
  default: None
  hide: part

inputs:
- {domain: stream, dtype: float, label: llr}

outputs:
- {domain: stream, dtype: byte, label: bits}
- {domain: stream, dtype: byte, label: crc_ok, optional: true}

asserts:
- ${ scheme != 'plain' or n in (8, 16, 32, 64, 128, 256, 512, 1024) }
- ${ scheme != 'plain' or 1 <= k <= n - int(crc.bits) }
- ${ scheme != 'nr_uplink' or 12 <= k <= 1706 }
- ${ scheme != 'nr_uplink' or (k + 9 if k < 20 else k + 11 if k < 1013 else k + k % 2 + 22) <= n <= (8192 if k < 360 else 16385) }
- ${ scheme != 'pulse' or 16 <= n <= 1048576 }
- ${ scheme != 'pulse' or 1 <= k <= n - n % ((n + 1023) // 1024) - (n + 1023) // 1024 * int(crc.bits) }
- ${ scheme != 'object' or hasattr(code, 'frozen') }
- ${ scheme != 'plain' or frozen is None or len(frozen) == n - k - int(crc.bits) }
- ${ list_size in (1, 2, 4, 8, 16, 32) }

templates:
  imports: from gnuradio import isac
  make: |-
    isac.polar_scl_decoder(\
    % if scheme == 'plain':
    isac.PolarCode(${n}, ${k}, ${crc}, ${frozen})\
    % elif scheme == 'nr_uplink':
    isac.PolarCode.nr_uplink(${k}, ${n})\
    % elif scheme == 'pulse':
    isac.PolarCode.for_pulse(${n}, (${k}) / (${n}), ${crc})\
    % else:
    ${code}\
    % endif
    , list_size=${list_size}, adaptive=${adaptive}, weights=${weights}, crc_tags=${crc_tags})

documentation: |-
  Decodes each n LLRs into k bits, one in each byte, by successive cancellation (SC) with a list. The scheme, n, k, the CRC and the frozen positions must be the encoder's.

  Scheme:
  - Plain: n is a power of two from 8 to 1024.
  - 5G uplink: the whole chain of 3GPP TS 38.212, which chooses the CRC. k is from 12 to 1706, and n (the standard's E) at most 8192, or 16385 from k = 360.
  - Pulse: n is a pulse's bits, from 16 to 1048576. Above 1024 they are several codewords, each with a CRC.
  - PolarCode object: any isac.PolarCode, such as isac.PolarCode.gr_fec(n, k, frozen).

  A positive LLR means bit 1. The scale is free, an infinity is a certain bit, and 0 or NaN an erased one.

  List size: 1 (plain SC), 2, 4, 8, 16 or 32.

  Adaptive: use the full list only for the frames whose CRC fails after a quicker try (SC with a CRC of 16 bits or more, a quarter of the list with CRC-11).

  Tag CRC verdicts: which frames get the boolean tag "crc_ok" on their first bit. A tag costs more than decoding a short frame does. The optional output crc_ok gives the verdicts at no cost: a byte for each frame, 0 if its CRC fails and otherwise 1.

  Weights: None, or n - 1 (of the mother code, if lengths are matched) trained factors from 0 to 4 on the check-node outputs of the decoding tree, root first.

file_format: 1
