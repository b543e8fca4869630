#pragma once

#include "model/model_file.h"

namespace basisfit {

// Files of a single model.
inline std::string encode_model(const Model& model) {
  return encode_models({{}, {std::make_shared<Model>(model)}});
}
inline Model decode_model(std::string_view text, const std::string& file) {
  return decode_models(text, file).first();
}
inline Model load_model(Source& source) { return load_models(source).first(); }

}  // namespace basisfit
