#include "stop_signals.hpp"

#include <csignal>
#include <initializer_list>

namespace latko::cli {
namespace {

volatile std::sig_atomic_t stop_requested = 0;

extern "C" void request_stop(int signal) {
  stop_requested = 1;
  if (signal == SIGINT) static_cast<void>(std::signal(SIGINT, SIG_DFL));
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGXCPU, SIGPIPE})
    static_cast<void>(std::signal(signal, request_stop));
  // Under nohup, the run goes on when its terminal is closed.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) static_cast<void>(std::signal(SIGHUP, request_stop));
}

bool is_stop_requested() { return stop_requested != 0; }

}  // namespace latko::cli
