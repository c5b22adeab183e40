#pragma once

namespace latko::detail {

/// A running Profiler counts the life of one of these as time spent waiting for MPI.
class MpiWait {
 public:
  MpiWait();
  MpiWait(const MpiWait&) = delete;
  MpiWait& operator=(const MpiWait&) = delete;
  ~MpiWait();

 private:
  double start_ = 0;
};

}  // namespace latko::detail
