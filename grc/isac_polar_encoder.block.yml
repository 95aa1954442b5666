id: isac_polar_encoder
label: Polar Encoder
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

inputs:
- {domain: stream, dtype: byte, label: bits}

outputs:
- {domain: stream, dtype: byte, label: coded}

asserts:
- ${ scheme != 'plain' or n in (8, 16, 32, 64, 128, 256, 512, 1024) }
- ${ scheme != 'plain' or 1 <= k <= n - int(crc.bits) }
- ${ scheme != 'nr_uplink' or 12 <= k <= 1706 }
- ${ scheme != 'nr_uplink' or (k + 9 if k < 20 else k + 11 if k < 1013 else k + k % 2 + 22) <= n <= (8192 if k < 360 else 16385) }
- ${ scheme != 'pulse' or 16 <= n <= 1048576 }
- ${ scheme != 'pulse' or 1 <= k <= n - n % ((n + 1023) // 1024) - (n + 1023) // 1024 * int(crc.bits) }
- ${ scheme != 'object' or hasattr(code, 'frozen') }
- ${ scheme != 'plain' or frozen is None or len(frozen) == n - k - int(crc.bits) }

templates:
  imports: from gnuradio import isac
  make: |-
    isac.polar_encoder(\
    % if scheme == 'plain':
    isac.PolarCode(${n}, ${k}, ${crc}, ${frozen})\
    % elif scheme == 'nr_uplink':
    isac.PolarCode.nr_uplink(${k}, ${n})\
    % elif scheme == 'pulse':
    isac.PolarCode.for_pulse(${n}, (${k}) / (${n}), ${crc})\
    % else:
    ${code}\
    % endif
    )

documentation: |-
  Encodes each k bits into a polar codeword of n bits. Both streams hold one bit in each byte.

  Scheme:
  - Plain: n is a power of two from 8 to 1024.
  - 5G uplink: the whole chain of 3GPP TS 38.212, which chooses the CRC. k is from 12 to 1706, and n (the standard's E) at most 8192, or 16385 from k = 360.
  - Pulse: n is a pulse's bits, from 16 to 1048576. Above 1024 they are several codewords, each with a CRC.
  - PolarCode object: any isac.PolarCode, such as isac.PolarCode.gr_fec(n, k, frozen).

  The CRC's bits come on top of k.

  Frozen positions: None for the least reliable ones of 3GPP TS 38.212, or a list of n - k - (CRC bits) positions. There is no bit reversal.

file_format: 1
