#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/core/profile.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using detail::Route;

TEST(Exchange, DeliversToEveryRankOnBothPaths) {
  const int ranks = world().size();
  const HaloPath usual = lattices()[0].geometry().halo_path();
  for (const HaloPath path : {usual, HaloPath::staged}) {
    // Two messages to each rank, which must arrive in order.
    std::vector<detail::Message> messages;
    std::vector<int> sent;
    std::vector<int> expected;
    for (int i = 0; i < 2 * ranks; ++i) {
      messages.push_back({i % ranks, sizeof(int)});
      sent.push_back(100 * world().rank() + i);
      expected.push_back(100 * (i % ranks) + i / ranks * ranks + world().rank());
    }
    const std::size_t bytes = sent.size() * sizeof(int);
    detail::Exchange exchange(world(), path);
    exchange.plan(messages, messages);
    detail::copy_bytes(Route::host_to_device, exchange.send_buffer<int>(), sent.data(), bytes);

    const Profile before = profile();
    exchange.start();
    exchange.finish();
    const bool staged = path == HaloPath::staged;
    const int through_mpi = 2 * (staged && ranks == 1 ? 1 : ranks - 1);
    const std::size_t through_host = staged ? through_mpi * sizeof(int) : 0;
    EXPECT_EQ(profile().device_to_host.bytes - before.device_to_host.bytes, through_host);
    EXPECT_EQ(profile().host_to_device.bytes - before.host_to_device.bytes, through_host);
    EXPECT_EQ(profile().messages.count - before.messages.count, through_mpi);

    std::vector<int> received(sent.size());
    detail::copy_bytes(Route::device_to_host, received.data(), exchange.receive_buffer<int>(),
                       bytes);
    EXPECT_EQ(received, expected);
  }
}

}  // namespace
}  // namespace latko::test
