/* C++ libraries report errors by exceptions, which must not reach the C program. */
#ifndef TEALEAF_SRC_MODELS_COMMON_GUARDED_HPP
#define TEALEAF_SRC_MODELS_COMMON_GUARDED_HPP

#include <exception>
#include <string>

#include "src/models/common/plan.h"

template <typename Action> void guarded(Action action) {
  try {
    action();
  } catch (const std::exception &error) {
    fail("%s", error.what());
  }
}

/* For open(): what the action returns, or else what it threw. */
template <typename Action> const char *refusal_of(Action action) {
  static std::string reason;
  try {
    return action();
  } catch (const std::exception &error) {
    reason = error.what();
    return reason.c_str();
  }
}

#endif
