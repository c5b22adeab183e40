#include "call.hpp"

#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/error.hpp>

#include "process.hpp"

namespace latko::python {
namespace {

// Taking the GIL can cost 5 ms, if another thread has it.
constexpr std::chrono::milliseconds kBetweenSignalChecks{100};

unsigned long main_thread = 0;
std::atomic<bool> is_exiting = false;
std::atomic<int> threads_within = 0;
thread_local int call_depth = 0;
/// Python's exception, while a detail::Interrupted is on its way out.
thread_local std::exception_ptr interrupt_cause;

bool is_main_thread() { return PyThread_get_thread_ident() == main_thread; }

/// Python would kill a daemon thread that asks for the GIL at the exit, in the midst of C++ code.
void sleep_if_left_behind() {
  if (!is_exiting || is_main_thread() || call_depth > 1) return;
  --threads_within;
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

bool is_stop_wanted() {
  if (!is_main_thread()) return is_exiting;
  static std::chrono::steady_clock::time_point due;
  if (std::chrono::steady_clock::now() < due) return false;
  const nb::gil_scoped_acquire gil;
  due = std::chrono::steady_clock::now() + kBetweenSignalChecks;
  if (PyErr_CheckSignals() == 0) return false;
  interrupt_cause = std::make_exception_ptr(nb::python_error());
  return true;
}

/// Runs while the interpreter still works. Daemon threads stop at their next check.
void prepare_exit() {
  const bool has_failed = nb::hasattr(nb::module_::import_("sys"), "last_value");
  is_exiting = true;
  const nb::gil_scoped_release without_gil;
  if (is_forked_child()) return;
  while (threads_within > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (has_failed) abort_if_alone();
}

void raise_own(const char* type, const char* message) {
  // A message may quote the bytes of a damaged file.
  const nb::object text = nb::steal(PyUnicode_DecodeUTF8(
      message, static_cast<Py_ssize_t>(std::strlen(message)), "backslashreplace"));
  PyErr_SetObject(python_name("_errors", type).ptr(), text.ptr());
}

void translate(const std::exception_ptr& exception, void* /*nothing*/) try {
  const std::exception_ptr cause = std::exchange(interrupt_cause, nullptr);
  std::rethrow_exception(cause ? cause : exception);
} catch (nb::python_error& error) {
  error.restore();
} catch (const detail::Interrupted&) {
  PyErr_SetString(PyExc_KeyboardInterrupt, "another rank was interrupted");
} catch (const InputError& error) {
  raise_own("InputError", error.what());
} catch (const ConvergenceError& error) {
  raise_own("ConvergenceError", error.what());
} catch (const Error& error) {
  raise_own("Error", error.what());
}

}  // namespace

Call::WithoutGil::WithoutGil() {
  require_usable();
  if (++call_depth == 1) ++threads_within;
  state_ = PyEval_SaveThread();
  sleep_if_left_behind();
}

Call::WithoutGil::~WithoutGil() {
  sleep_if_left_behind();
  PyEval_RestoreThread(state_);
  if (--call_depth == 0) --threads_within;
}

std::unique_lock<std::recursive_timed_mutex> Call::wait_for_turn() {
  std::unique_lock lock(turn(), std::try_to_lock);
  while (!lock.owns_lock() && !lock.try_lock_for(kBetweenSignalChecks)) {
    if (is_stop_wanted()) throw detail::Interrupted();
  }
  destroy_discarded();
  return lock;
}

void stop_with(const nb::python_error& error) {
  interrupt_cause = std::make_exception_ptr(error);
  throw detail::Interrupted();
}

void warn(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return;
  const nb::gil_scoped_acquire gil;
  for (const std::string& text : warnings) {
    if (PyErr_WarnFormat(PyExc_UserWarning, 1, "%s", text.c_str()) != 0) throw nb::python_error();
  }
}

nb::object python_name(const char* module, const char* name) {
  return nb::module_::import_((std::string("latko.") + module).c_str()).attr(name);
}

void bind_calls() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  detail::set_interrupt_check(is_stop_wanted);
  nb::register_exception_translator(translate);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(prepare_exit));
  // Python need not free its objects at the exit. The list of held.hpp ends them all the same.
  nb::set_leak_warnings(false);
}

}  // namespace latko::python
