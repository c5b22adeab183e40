#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

#include <latko/core/communicator.hpp>
#include <latko/core/profile.hpp>

namespace latko::cli {

/// One line on standard error that is rewritten in place, if that is a terminal, and then erased.
class ProgressLine {
 public:
  explicit ProgressLine(const Communicator& world)
      : enabled_(world.rank() == 0 && isatty(STDERR_FILENO) != 0) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) show({});
  }

  /// Whether it is time for an update.
  bool is_due() const { return enabled_ && (!shown_ || since_shown_.seconds() > kInterval); }

  void show(const std::string& text) {
    if (!enabled_) return;
    static_cast<void>(std::fprintf(stderr, "\r\033[K%s", text.c_str()));
    shown_ = true;
    since_shown_ = {};
  }

 private:
  static constexpr double kInterval = 0.1;

  bool enabled_;
  bool shown_ = false;
  Stopwatch since_shown_;
};

}  // namespace latko::cli
