#pragma once

#include <string>
#include <string_view>

#include "io/source.h"
#include "model/model.h"

namespace basisfit {

/// The JSON of a model file, which docs/formats.md describes.
std::string encode_model(const Model& model);

/// A damaged or newer file is an error that names `file`.
Model decode_model(std::string_view text, const std::string& file);

Model load_model(Source& source);

}  // namespace basisfit
