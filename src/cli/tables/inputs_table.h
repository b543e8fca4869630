#pragma once

#include "model/model_set.h"
#include "report/tables/table_writer.h"

namespace basisfit {

/// The `most` important inputs of each model. Returns how many more one of them has.
std::size_t write_inputs(Output& output, const TableStyle& style, const ModelSet& models,
                         std::size_t most);

}  // namespace basisfit
