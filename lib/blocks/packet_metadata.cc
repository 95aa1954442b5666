// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/packet_metadata.h"

#include "blocks/pmt_dict.h"

namespace gr::isac
{

std::optional<pmt::pmt_t> metadata_entry(const pmt::pmt_t& metadata, const char* key)
{
    if (pmt::is_dict(metadata) && pmt::dict_has_key(metadata, pmt::intern(key))) {
        return pmt::dict_ref(metadata, pmt::intern(key), pmt::PMT_NIL);
    }
    return {};
}

link::send_choices choices_in(const pmt::pmt_t& metadata)
{
    link::send_choices choices;
    if (const auto model = metadata_entry(metadata, "model")) {
        choices.model = pmt::symbol_to_string(*model);
    }
    // A received PDU has both: its "snr_db" is what was measured.
    const auto stated = metadata_entry(metadata, "operating_point");
    if (const auto snr_db = stated ? stated : metadata_entry(metadata, "snr_db")) {
        choices.point = link::operating_point::nearest(
            pmt::is_null(*snr_db) ? std::nullopt : std::optional(pmt::to_double(*snr_db)));
    }
    if (const auto code = metadata_entry(metadata, "code")) {
        choices.code = link::code_named(pmt::symbol_to_string(*code));
    }
    if (const auto amplitude = metadata_entry(metadata, "amplitude")) {
        choices.amplitude = pmt::to_float(*amplitude);
    }
    return choices;
}

link::operating_point point_in_feedback(const pmt::pmt_t& message)
{
    const pmt::pmt_t snr_db = metadata_entry(message, "snr_db").value_or(message);
    return link::operating_point::nearest(
        pmt::to_double(pmt::is_pair(snr_db) ? pmt::cdr(snr_db) : snr_db));
}

pmt::pmt_t metadata_of(const link::packet& item, size_t pulses)
{
    return dict_of({{"sequence", pmt::from_long(item.sequence)},
                    {"length", pmt::from_long(std::ssize(item.payload))},
                    {"pulses", pmt::from_long(static_cast<long>(pulses))},
                    {"model", pmt::intern(item.how.model->name)}});
}

pmt::pmt_t metadata_of(const link::received_frame& frame)
{
    const link::frame_measures& found = frame.measures;
    const auto status = link::status_names[static_cast<size_t>(frame.status)];
    pmt::pmt_t measured = dict_of(
        {{"status", pmt::intern(std::string(status))},
         {"offset", pmt::from_long(found.offset)},
         {"fraction", pmt::from_double(found.fraction)},
         {"snr_db", pmt::from_double(found.snr_db)},
         {"level_db", pmt::from_double(found.level_db)},
         {"frequency_offset_hz", pmt::from_double(found.frequency_offset * frame.sample_rate)},
         {"clock_offset_ppm", pmt::from_double(found.clock_offset_ppm)}});
    if (!frame.has_header()) {
        return measured;
    }
    const link::header& fields = frame.fields;
    const auto point = fields.point.snr_db();
    const auto code = link::code_names[static_cast<size_t>(fields.code)];
    return dict_of({{"sequence", pmt::from_long(fields.sequence)},
                    {"length", pmt::from_long(fields.length)},
                    {"pulses", pmt::from_long(static_cast<long>(frame.pulses))},
                    {"model", pmt::intern(frame.model)},
                    {"checksum", pmt::intern(fields.checksum_text())},
                    {"operating_point", point ? pmt::from_double(*point) : pmt::PMT_NIL},
                    {"code", pmt::intern(std::string(code))}},
                   measured);
}

} // namespace gr::isac
