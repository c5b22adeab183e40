// What all library tests share.
#pragma once

#include <complex>
#include <functional>
#include <string>

#include <gtest/gtest.h>

#include <latko/core/communicator.hpp>
#include <latko/core/error.hpp>

namespace latko::test {

using Number = std::complex<double>;

const Communicator& world();

/// This rank by itself.
inline Communicator alone() { return world().split(world().rank(), 0); }

/// The message of the exception of type E that `action` throws.
template <class E = InputError>
std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const E& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_REFUSED(statement, words) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, ::latko::test::error_of([&] { statement; }))

}  // namespace latko::test
