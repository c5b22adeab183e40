#include <gtest/gtest.h>

#include <latko/core/runtime.hpp>

#include "support/checks.hpp"

namespace {

const latko::Runtime* the_runtime = nullptr;

}  // namespace

const latko::Communicator& latko::test::world() { return the_runtime->world(); }

int main(int argc, char** argv) try {
  const latko::Runtime runtime(argc, argv);
  the_runtime = &runtime;
  testing::GTEST_FLAG(brief) = runtime.world().rank() > 0;
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  the_runtime = nullptr;
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
