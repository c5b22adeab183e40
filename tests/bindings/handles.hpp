// The C interface, as tests use it.
#pragma once

#include <latko.h>

#include <memory>

#include "support/checks.hpp"

namespace latko::test {

inline void ok(latko_status status) {
  if (status != LATKO_OK) throw Error(latko_last_error());
}

/// What `create(&handle, arguments...)` makes.
template <class T, class... Parameters, class... Arguments>
std::shared_ptr<T> made(latko_status (*create)(T**, Parameters...), void (*destroy)(T*),
                        Arguments... arguments) {
  T* handle = nullptr;
  ok(create(&handle, arguments...));
  return {handle, destroy};
}

#define LATKO_MADE(type, ...) \
  ::latko::test::made(latko_##type##_create, latko_##type##_destroy, __VA_ARGS__)

template <class Options>
Options defaults() {
  Options options{};
  options.size = sizeof options;
  return options;
}

inline std::string refusal(latko_status status) {
  return status == LATKO_BAD_INPUT ? latko_last_error() : "the status is not LATKO_BAD_INPUT";
}

#define EXPECT_BAD_INPUT(call, words) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, ::latko::test::refusal(call))

}  // namespace latko::test
