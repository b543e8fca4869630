#pragma once

#include <map>
#include "dataset/expression.h"
#include "formula/scanner.h"

namespace basisfit {

/// Reads what may stand inside I(), a function or a basis. As in R, −a^2 is −(a^2).
///
///     comparison = sum [("<" | "<=" | ">" | ">=" | "==" | "!=") sum]
///     sum        = product {("+" | "-") product}
///     product    = power {("*" | "/") power}
///     power      = "-" power | operand ["^" power]
///     operand    = number | date | text | column | "(" comparison ")"
///                | function "(" comparison {"," comparison} ")"
///                | ("lag" | "diff" | "rolling") "(" comparison ["," steps [":" steps]] ")"
///                | "event(" comparison ["," text] ")"
Syntax parse_arithmetic(Scanner& scanner);

/// The same for one function, such as sqrt(x), or for I(…).
Syntax parse_function(Scanner& scanner);

/// Also if it is none of the operations, as I and lag are not.
bool is_function(const std::string& name);

/// "log, log2, …"
std::string function_names();

/// A text that is all arithmetic on numbers and names, as what follows `flag`.
Formula parse_calculation(std::string_view text, Option flag);
/// Its value where each name has one of `values`, and its slope by the name `by`.
ValueAndSlope value_of(const Syntax& calculation, const std::map<std::string, double>& values,
                       const std::string& by = {});

}  // namespace basisfit
