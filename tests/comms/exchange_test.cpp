#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/core/profile.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

using detail::Route;

/// What the profile counts for an exchange.
struct Traffic {
  std::int64_t to_host;
  std::int64_t from_host;
  std::int64_t messages;
};

/// Sends each rank two messages, of `length(sender, receiver)` ints each, and checks what arrives.
Traffic exchange_with_all(detail::Exchange exchange, const std::function<int(int, int)>& length,
                          int longest) {
  const int ranks = world().size();
  const int self = world().rank();
  std::vector<detail::Message> sends;
  std::vector<detail::Message> receives;
  std::vector<int> sent;
  std::vector<int> expected;
  const auto append = [](std::vector<int>& list, int from, int to, int message, int count) {
    for (int i = 0; i < count; ++i) list.push_back(((i * 2 + message) * 10 + from) * 10 + to);
  };
  for (int i = 0; i < 2 * ranks; ++i) {
    const int other = i % ranks;
    sends.push_back({other, length(self, other) * sizeof(int)});
    receives.push_back({other, length(other, self) * sizeof(int)});
    append(sent, self, other, i / ranks, length(self, other));
    append(expected, other, self, i / ranks, length(other, self));
  }
  exchange.plan(sends, receives, sizeof(int) * 2 * ranks * longest);
  detail::copy_bytes(Route::host_to_device, exchange.send_buffer<int>(), sent.data(),
                     sent.size() * sizeof(int));
  const Profile before = profile();
  exchange.start();
  exchange.finish();
  const Traffic traffic{profile().device_to_host.bytes - before.device_to_host.bytes,
                        profile().host_to_device.bytes - before.host_to_device.bytes,
                        profile().messages.count - before.messages.count};
  std::vector<int> received(expected.size());
  detail::copy_bytes(Route::device_to_host, received.data(), exchange.receive_buffer<int>(),
                     received.size() * sizeof(int));
  EXPECT_EQ(received, expected);
  return traffic;
}

int one_int(int /*sender*/, int /*receiver*/) { return 1; }

/// A build with Kokkos alone cannot share a GPU's memory.
constexpr bool kCanShare = !kOnGpu || detail::kUsesVendorApi;

TEST(Exchange, DeliversToEveryRankOnEveryPath) {
  const int ranks = world().size();
  for (const HaloPath wanted : {HaloPath::automatic, HaloPath::staged, HaloPath::ipc}) {
    const HaloPath path = detail::resolve_path(wanted, world());
    if (path == HaloPath::ipc && !kCanShare) continue;
    const Traffic traffic = exchange_with_all({world(), path}, one_int, 1);
    const bool staged = path == HaloPath::staged;
    const int messages = 2 * (staged && ranks == 1 ? 1 : ranks - 1);
    EXPECT_EQ(traffic.to_host, staged ? messages * sizeof(int) : 0);
    EXPECT_EQ(traffic.from_host, traffic.to_host);
    EXPECT_EQ(traffic.messages, messages);
  }
}

class Peers : public testing::Test {
 protected:
  void SetUp() override {
    if (!kCanShare || world().size() == 1) GTEST_SKIP() << "there is no peer to map";
  }

  detail::Mailboxes mailboxes = detail::device_mailboxes();

  /// Rank 0 maps the mailbox of rank 1 by `map`, which must cost just that pair its link.
  void expect_first_pair_staged(const std::function<std::byte*()>& map, const char* cause) {
    int calls = 0;
    const auto usual = mailboxes.map;
    mailboxes.map = [&](const detail::MemoryHandle& handle) {
      return world().rank() == 0 && calls++ == 0 ? map() : usual(handle);
    };
    detail::IpcPath path(world(), mailboxes);
    const int self = world().rank();
    for (int rank = 0; rank < world().size(); ++rank)
      EXPECT_EQ(path.reaches(rank), rank != self && rank + self != 1);
    EXPECT_EQ(path.fault().find(cause) != std::string::npos, self == 0) << path.fault();
    const Traffic traffic = exchange_with_all({world(), detail::Routes{&path, true}}, one_int, 1);
    EXPECT_EQ(traffic.to_host, self < 2 ? 2 * sizeof(int) : 0);
  }
};

TEST_F(Peers, AreTheUsualPathOfAGpu) {
  const std::vector<HaloPath> paths = halo_paths(world());
  for (int rank = 0; rank < world().size(); ++rank)
    EXPECT_EQ(paths[rank],
              detail::kTiled && rank != world().rank() ? HaloPath::ipc : HaloPath::device);
}

TEST_F(Peers, MoveLongMessagesInRounds) {
  mailboxes.bytes = 4096;
  detail::IpcPath path(world(), mailboxes);
  EXPECT_EQ(path.links(), world().size() - 1);
  // The pairs need different numbers of rounds, in each direction, and some none.
  const auto length = [](int sender, int receiver) { return (3 * sender + receiver) % 4 * 1001; };
  const Traffic traffic = exchange_with_all({world(), detail::Routes{&path, true}}, length, 3003);
  EXPECT_EQ(traffic.to_host, 0);
}

TEST_F(Peers, LeaveAPairThatCannotBeMappedToMpi) {
  expect_first_pair_staged([]() -> std::byte* { throw Error("no access"); }, "no access");
}

TEST_F(Peers, LeaveAPairThatReadsTheWrongPatternToMpi) {
  mailboxes.bytes = 4096;
  const detail::Buffer elsewhere(world(), "not a mailbox", mailboxes.bytes);
  expect_first_pair_staged([&] { return elsewhere.data(); }, "pattern came back wrong");
}

}  // namespace
}  // namespace latko::test
