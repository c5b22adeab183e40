// A CPU's own prefetcher cannot follow a hop's many streams. What the next work item needs lies
// just behind what this one reads. Each direction asks for an eighth of every stream, because a
// burst of requests would fill the queues and stall the arithmetic.
#pragma once

#include <latko/core/detail/lattice/site_range.hpp>

#include "hop/hop_arguments.hpp"

namespace latko::detail {

template <class T, class Format>
class Lookahead {
  using V = Lanes<RealOf<T>>;
  static constexpr int kReals = kRealsOf<Spinor<V, Format::kColors>>;
  // The neighbours along x are still in cache.
  static constexpr int kFirstDirection = 2;
  static constexpr int kStreams = kDirections - kFirstDirection + 2;
  static constexpr bool kIsUsed = !kTiled && !Format::kIsInBlocks;

 public:
  LATKO_INLINE Lookahead(const WilsonArguments<T>& args, const Work& work,
                         const CellPosition& position, int members) {
    if constexpr (kIsUsed) {
      LATKO_UNROLL
      for (int direction = kFirstDirection; direction < kDirections; ++direction) {
        const Site site = args.layout.template neighbor<V>(
            work.site, args.layout.step(position, direction), direction);
        streams_[direction - kFirstDirection] = args.in.block(site, work.member + 1, kReals);
      }
      const SpinorOutput<T>& output = args.output;
      streams_[kStreams - 2] = output.out.block(work.site, work.member, kReals);
      streams_[kStreams - 1] =
          (output.has_addend() ? output.addend : output.out).block(work.site, work.member, kReals);
      // The members of a site share the next site's links out among themselves.
      const int each = members >= kDirections ? 1 : members >= 4 ? 2 : members >= 2 ? 4 : 8;
      links_ = work.member * each < kDirections ? ((1U << each) - 1) << work.member * each : 0;
    }
  }

  template <int Direction>
  LATKO_INLINE void fetch(const WilsonArguments<T>& args, const Work& work) const {
    if constexpr (kIsUsed) {
      if ((links_ >> Direction & 1U) != 0)
        args.links.template prefetch<Format::kReals, Cache::second>(work.site,
                                                                    Direction + kDirections);
      constexpr int kLines = (words_for<T>(kReals) * kVectorBytes - 1) / kCacheLineBytes + 1;
      LATKO_UNROLL
      for (const void* stream : streams_) {
        LATKO_UNROLL
        for (int line = Direction * kLines / kDirections;
             line < (Direction + 1) * kLines / kDirections; ++line)
          prefetch_on_cpu(static_cast<const char*>(stream) +
                          std::ptrdiff_t{line} * kCacheLineBytes);
      }
    }
  }

 private:
  const void* streams_[kStreams] = {};
  unsigned links_ = 0;  // a bit for each direction
};

}  // namespace latko::detail
