#include "support/lattices.hpp"

namespace latko::test {
namespace {

TEST(Communicator, SumsAndMaximaAreGlobal) {
  const int n = world().size();
  EXPECT_EQ(world().sum(world().rank() + 1.0), n * (n + 1) / 2);
  EXPECT_EQ(world().sum(std::uint64_t{1} << 40U), (std::uint64_t{1} << 40U) * n);
  EXPECT_EQ(world().max(world().rank()), n - 1);
}

TEST(Communicator, AnErrorOnOneRankReachesAllWithItsKind) {
  const bool is_last = world().rank() == world().size() - 1;
  EXPECT_REFUSED(world().agree([&] { detail::require(!is_last, "only here"); }), "only here");
  const auto fail = [&] {
    if (is_last) throw std::logic_error("not the user's fault");
  };
  const std::string message = error_of<Error>(
      [&] { EXPECT_EQ(error_of<InputError>([&] { world().agree(fail); }), "unreachable"); });
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "not the user's fault", message);
}

TEST(Communicator, RunningOutOfMemoryOnOneRankReachesAll) {
  const std::size_t bytes = world().rank() == 0 ? std::size_t{1} << 50U : 16;
  EXPECT_REFUSED(detail::Buffer(world(), "huge", bytes), "out of memory: 'huge'");
  EXPECT_EQ(norm2(Field<double>(Geometry(alone(), {2, 2, 2, 2}), spinor_shape(3)))[0], 0);
}

}  // namespace
}  // namespace latko::test
