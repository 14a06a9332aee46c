/* C++ libraries report errors by exceptions, which must not reach the C program. */
#ifndef TEALEAF_SRC_MODELS_COMMON_GUARDED_HPP
#define TEALEAF_SRC_MODELS_COMMON_GUARDED_HPP

#include <exception>

#include "src/models/common/plan.h"

template <typename Action> void guarded(Backend *backend, Action action) {
  try {
    action();
  } catch (const std::exception &error) {
    REPORT_FAULT(backend, "%s", error.what());
  }
}

#endif
