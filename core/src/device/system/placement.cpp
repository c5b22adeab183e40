#include "placement.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace latko::detail {

int choose_gpu(const std::vector<RankOnNode>& ranks, int self) {
  const RankOnNode& own = ranks[self];
  // A rank that is still on GPU 0 beside one that is not has been given GPU 0. Where several are
  // all on it, having used it says nothing: some MPIs do that as they start.
  const auto has_moved = [](const RankOnNode& rank) { return rank.current != 0; };
  if (ranks.size() == 1 && own.is_in_use != 0) return own.current;
  if (std::any_of(ranks.begin(), ranks.end(), has_moved)) return own.current;

  // The job's numbers keep other communicators off this one's GPUs, unless they crowd its own
  // ranks.
  std::vector<int> load(own.gpus);
  for (const RankOnNode& rank : ranks) ++load[rank.job_rank % own.gpus];
  const int fair_load = (static_cast<int>(ranks.size()) + own.gpus - 1) / own.gpus;
  const bool is_crowded = *std::max_element(load.begin(), load.end()) > fair_load;
  return (is_crowded ? self : own.job_rank) % own.gpus;
}

int job_rank_on_node(const std::function<std::string(const char*)>& variable, int fallback) {
  // Slurm's comes last: within a batch script it is 0 for all that mpirun starts.
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    const std::string text = variable(name);
    int rank = -1;
    std::from_chars(text.data(), text.data() + text.size(), rank);
    if (rank >= 0) return rank;
  }
  return fallback;
}

int sharers_of(const std::vector<std::size_t>& identities, int self) {
  return static_cast<int>(std::count(identities.begin(), identities.end(), identities[self]));
}

double room_by_trial(const Communicator& communicator, double wanted,
                     const std::function<std::shared_ptr<void>(std::size_t)>& allocate) {
  constexpr std::size_t kFinestStep = std::size_t{1} << 24U;
  constexpr double kBeyondAnyDevice = 0x1p42;
  const double most = std::ceil(std::min(communicator.max(wanted), kBeyondAnyDevice));
  std::vector<std::shared_ptr<void>> held;
  double total = 0;
  for (auto bytes = static_cast<std::size_t>(most); total < most; bytes /= 2) {
    std::shared_ptr<void> piece = allocate(bytes);
    if (communicator.any(!piece)) {
      piece.reset();
      communicator.barrier();  // no rank tries again before all have given theirs back
    } else {
      held.push_back(piece);
      total += static_cast<double>(bytes);
    }
    if (bytes < 2 * kFinestStep) break;
  }
  return total;
}

}  // namespace latko::detail
