// Handing over the GIL, in a way that lets a process exit while a daemon thread
// computes.

#pragma once

#include <Python.h>
#include <unistd.h>

namespace paddle::python {

// For a call to Python's C API that may wait for the GIL. At exit, Python
// before 3.14 ends such a thread by unwinding its stack, which C++ frames would
// turn into an abort. So the thread stops here instead, as it does from 3.14.
template <typename Call>
auto StoppingAtExit(const Call& call) noexcept {
  try {
    return call();
  } catch (...) {
    while (true) pause();
  }
}

inline bool HoldsGil() {
#ifdef Py_LIMITED_API
  // From Python 3.12, only the thread that holds it has a current state.
  return PyThreadState_GetDict() != nullptr;
#else
  return PyGILState_Check() != 0;
#endif
}

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    StoppingAtExit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace paddle::python
