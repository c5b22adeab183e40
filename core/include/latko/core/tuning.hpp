// The tuner picks each kernel's LaunchShape. It tries the candidates on the launches that the
// program makes anyway, so no kernel runs twice and no data are saved or restored. Its choices are
// kept in $LATKO_CACHE, by default ~/.cache/latko.
#pragma once

namespace latko {

enum class Tuning {
  off,    ///< every kernel has its own shape, and the cache is left alone
  large,  ///< kernels large enough for the shape to matter
  all
};

/// The default is `large`, or follows LATKO_TUNE: 0, 1 or all.
void set_tuning(Tuning tuning);
Tuning tuning();

namespace detail {

/// How many launches have tried a candidate so far. Each waited for the device.
long tuning_trials();

}  // namespace detail
}  // namespace latko
