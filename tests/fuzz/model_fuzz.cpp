// Any bytes are either refused with an Error, or give a model that predicts and can be saved again.

#include <cstdint>
#include <cstdlib>
#include <limits>

#include "../model/mutation.h"
#include "model/explain/derivative.h"
#include "model/model_code.h"
#include "model/one_model.h"
#include "model/predict_at.h"
#include "support/memory.h"

namespace basisfit {
namespace {

/// Within each input's range for a share from 0 to 1, and else as far out as a double goes.
std::vector<double> row_at(const Schema& schema, double share) {
  std::vector<double> row;
  for (const Input& input : schema.inputs) {
    const bool inside = share >= 0 && share <= 1;
    if (input.is_category()) {
      row.push_back(share > 0 ? static_cast<double>(input.levels.size() - 1)
                              : input.fill.value_or(0));
    } else {
      row.push_back(inside ? input.extent.low * (1 - share) + input.extent.high * share : share);
    }
  }
  return row;
}

void use(const Model& model) {
  constexpr double kMost = std::numeric_limits<double>::max();
  const Predictor predictor(model, model.uncertainty ? std::optional(Interval()) : std::nullopt);
  for (const double share : {0.0, 0.3, 1.0, -kMost, kMost}) {
    const Prediction prediction = predict_at(predictor, row_at(model.schema, share).data());
    if (prediction.lower > prediction.upper) std::abort();
  }
  std::ignore = code_of(model);
}

}  // namespace
}  // namespace basisfit

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  using namespace basisfit;
  std::minstd_rand draws(seed);
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  try {
    Json document =
        parse_document({reinterpret_cast<const char*>(data), size}, Json::input_format_t::json);
    mutate(document, draws);
    const auto bytes = document.dump();
    if (bytes.size() <= most) return std::copy(bytes.begin(), bytes.end(), data) - data;
  } catch (const std::exception&) {
    // It is no document, so only its bytes can change.
  }
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace basisfit;
  set_memory_limit(0x1p28);
  ModelSet set;
  try {
    set = decode_models({reinterpret_cast<const char*>(data), size}, "fuzz");
    for (std::size_t fit = 0; fit < set.models.size(); ++fit) {
      if (set.models[fit] != nullptr) use(*set.models[fit]);
    }
  } catch (const Error&) {
    return 0;
  }
  const std::string saved = encoded_set(set);
  if (encoded_set(decode_models(saved, "saved")) != saved) std::abort();
  return 0;
}
