id: variable_isac_polar_decoder_def
label: Polar Decoder Definition (FEC API)
category: '[ISAC]/Coding'
flags: [show_id, python]

parameters:
- id: scheme
  label: Scheme
  dtype: enum
  default: gr_fec
  options: [gr_fec, systematic, object]
  option_labels: [As gr-fec, As gr-fec systematic, PolarCode object]
- id: code
  label: Code
  dtype: raw
  default: isac.PolarCode.nr_uplink(64, 200)
  hide: ${ 'none' if scheme == 'object' else 'all' }
- id: block_size
  label: Block size (N)
  dtype: int
  default: '8'
  hide: ${ 'all' if scheme == 'object' else 'none' }
- id: num_info_bits
  label: Info bits (K)
  dtype: int
  default: '4'
  hide: ${ 'all' if scheme == 'object' else 'none' }
- id: frozen_bit_positions
  label: Frozen bit positions
  dtype: int_vector
  default: '[0, 1, 2, 4]'
  hide: ${ 'all' if scheme == 'object' else 'none' }
- id: frozen_bit_values
  label: Frozen bit values
  dtype: int_vector
  default: '[]'
  hide: ${ 'none' if scheme == 'gr_fec' else 'all' }
- id: max_list_size
  label: List size
  dtype: int
  default: '8'
- id: ndim
  label: Parallelism
  dtype: enum
  default: '0'
  options: ['0', '1', '2']
  hide: part
- id: dim1
  label: Dimension 1
  dtype: int
  default: '1'
  hide: ${ 'none' if int(ndim) >= 1 else 'all' }
- id: dim2
  label: Dimension 2
  dtype: int
  default: '4'
  hide: ${ 'none' if int(ndim) >= 2 else 'all' }

value: ${ isac.polar_fec_decoder(code if scheme == 'object' else isac.PolarCode.gr_fec(block_size, num_info_bits, frozen_bit_positions, frozen_bit_values if scheme == 'gr_fec' else (), scheme == 'systematic'), max_list_size) }

asserts:
- ${ scheme == 'object' or block_size in (8, 16, 32, 64, 128, 256, 512, 1024) }
- ${ scheme == 'object' or len(frozen_bit_positions) == block_size - num_info_bits }
- ${ max_list_size in (1, 2, 4, 8, 16, 32) }

templates:
  imports: from gnuradio import isac
  var_make: |-
    self.${id} = ${id} = ${'[' * int(ndim)}isac.polar_fec_decoder(\
    % if scheme == 'object':
    ${code}\
    % else:
    isac.PolarCode.gr_fec(${block_size}, ${num_info_bits}, ${frozen_bit_positions}, ${frozen_bit_values if scheme == 'gr_fec' else 'systematic=True'})\
    % endif
    , ${max_list_size})\
    % if int(ndim) == 2:
     for _ in range(${dim2})]\
    % endif
    % if int(ndim) >= 1:
     for _ in range(${dim1})]
    % endif

documentation: |-
  A polar decoder for the FEC Extended, Tagged and Async Decoder blocks. Give each block a definition of its own.

  As gr-fec: takes the place of gr-fec's POLAR Decoder Definitions, with the same parameters and the same codewords. N is a power of two from 8 to 1024.

  PolarCode object: any isac.PolarCode, such as isac.PolarCode(256, 128, "crc11") or isac.PolarCode.nr_uplink(64, 200).

  List size: 1 (plain SC), 2, 4, 8, 16 or 32. A positive LLR means bit 1.

  A packet holds any whole number of codewords. Others are logged as errors and decode to zeros.

file_format: 1
