#pragma once

#include "model/model_file.h"

namespace basisfit {

inline std::string encoded_set(const ModelSet& set) {
  std::string text;
  pour(set, model_encoder(set.names, [&](std::string_view piece) { text += piece; }));
  return text;
}

// Files of a single model.
inline std::string encode_model(const Model& model) {
  return encoded_set({{}, std::vector{std::make_shared<const Model>(model)}});
}
inline Model decode_model(std::string_view text, const std::string& file) {
  return decode_models(std::string(text), file).first();
}
inline Model load_model(Source& source) { return load_models(source).first(); }

}  // namespace basisfit
