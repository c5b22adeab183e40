#pragma once

namespace latko {

/// While it lives, this thread may call latko although another one made the Runtime. CUDA and HIP
/// choose the GPU for each thread, and Kokkos 3 gives its OpenMP threads to one thread alone.
/// Threads must still take turns, and MPI must allow them: MPI_THREAD_SERIALIZED does.
class CallingThread {
 public:
  CallingThread();
  CallingThread(const CallingThread&) = delete;
  CallingThread& operator=(const CallingThread&) = delete;
  ~CallingThread();

 private:
  int own_gpu_ = -1;  // to return to, unless it is latko's
  bool borrows_pool_ = false;
};

namespace detail {

/// Where latko's kernels run, for the libraries that share arrays with it.
struct DevicePlace {
  int gpu;
  void* stream;
};

/// It needs a Runtime.
DevicePlace device_place();

/// Notes this thread's GPU and threads as latko's, until Kokkos ends.
void remember_home_thread();

}  // namespace detail
}  // namespace latko
