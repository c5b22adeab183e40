#pragma once

namespace latko::cli {

/// From now on, the signals by which shells and schedulers end a job only ask it to stop. So does a
/// closed pipe. A second interrupt ends the program at once.
void catch_stop_signals();

bool is_stop_requested();

}  // namespace latko::cli
