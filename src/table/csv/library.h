#pragma once

// fast-cpp-csv-parser, which splits the sample and the chunks that the vector reader declines.

#include <limits>  // csv.h uses it without including it.

#define CSV_IO_NO_THREAD
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-truncation"
#endif
#include <libfccp/csv.h>
#pragma GCC diagnostic pop
