#pragma once

#include <Python.h>

namespace paddle::python {

template <typename Result, typename... Arguments>
PyType_Slot Slot(int id, Result (*function)(Arguments...)) {
  return {id, reinterpret_cast<void*>(function)};
}

}  // namespace paddle::python
