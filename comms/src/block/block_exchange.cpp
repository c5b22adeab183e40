#include <latko/comms/detail/block/block_exchange.hpp>

namespace latko::detail {

BlockExchange::BlockExchange(const BlockGrid& grid, const Workspace& space,
                             const std::vector<Message>& sends,
                             const std::vector<Message>& receives)
    : is_on_host_(space.is_host()) {
  const auto buffer = [](const Workspace& where, const std::vector<Message>& messages) {
    return where.array<std::byte>("block messages",
                                  static_cast<std::int64_t>(total_bytes(messages)));
  };
  send_ = buffer(space, sends);
  receive_ = buffer(space, receives);
  ExchangeBuffers buffers{send_.buffer(), receive_.buffer(), {}, {}};
  // Any MPI takes host memory as it is.
  exchange_ =
      std::make_unique<Exchange>(grid.communicator(), is_on_host_ ? HaloPath::device : grid.path());
  if (exchange_->stages(sends) || exchange_->stages(receives)) {
    host_send_ = buffer(grid.host(), sends);
    host_receive_ = buffer(grid.host(), receives);
    buffers.host_send = host_send_.buffer();
    buffers.host_receive = host_receive_.buffer();
  }
  exchange_->plan(sends, receives, buffers);
}

void BlockExchange::finish() {
  exchange_->finish();
  if (is_on_host_) synchronize();
}

}  // namespace latko::detail
