#pragma once

#include <optional>

#include "fit/fitting.h"
#include "report/table_writer.h"

namespace basisfit {

struct WeightsStyle {
  bool only_nonzero = false;
  double level = 0.95;
};

/// True if the weights come with standard errors, and predictions with intervals.
bool has_inference(const Objective& objective);

void write_weights(Output& output, const TableStyle& style, const FitRequest& request,
                   const Fit& fit, const WeightsStyle& weights_style);

/// With `main_only`, those worth a glance at a terminal.
void write_statistics(Output& output, const TableStyle& style, const FitRequest& request,
                      const Fit& fit, bool main_only);

}  // namespace basisfit
