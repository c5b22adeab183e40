#pragma once

#include "binding.hpp"

namespace latko::python {

/// As an object of Python, for its helpers that put the ranks' parts together. It needs the GIL.
nb::object python_ranks(const Communicator& ranks);

}  // namespace latko::python
