// Moves the factors of a product C = A B among the ranks, by a generalised Cannon's algorithm.
//
// Rank (r, c) needs the strip of A that its grid row holds, and the strip of B in its grid column.
// It gets their patterns at once, and their values in panels, one pair in each step. A panel has
// the inner block indices that one grid column owns in A and one grid row owns in B. Each rank
// starts at another panel, so that all send and receive at the same time.
#pragma once

#include <latko/comms/detail/block/block_exchange.hpp>

namespace latko::detail {

struct NormedPattern {
  Pattern pattern;
  Pooled<double> norms = {};  ///< none without a filter
};

enum class Side { left, right };

class PanelRoute {
 public:
  /// `own` is this rank's part of the factor on that side. Collective.
  PanelRoute(Side side, const BlockLayout& left, const BlockLayout& right,
             const NormedPattern& own);

  int steps() const { return static_cast<int>(steps_.size()); }
  const NormedPattern& strip() const { return strip_; }
  const NormedPattern& panel(int step) const { return steps_[step].panel; }

  /// The values of a panel, on their way.
  template <class T>
  struct Transfer {
    Pooled<T> values;
    std::optional<BlockExchange> exchange;

    void finish() {
      if (exchange) exchange->finish();
    }
  };

  /// Starts the transfers of a step. Collective.
  template <class T>
  Transfer<T> start(int step, const LocalMatrix<T>& own) const;

 private:
  struct Send {
    int peer;
    Selection blocks;
  };
  struct Step {
    NormedPattern panel;
    int source;
    std::vector<Send> sends;  // to this rank too, if it is the source
  };

  BlockGrid grid_;
  NormedPattern strip_;
  std::vector<Step> steps_;
};

}  // namespace latko::detail
