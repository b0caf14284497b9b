#include "paddle/python/native/operator_slots.h"

#include <algorithm>
#include <array>

#include "paddle/python/native/apply.h"
#include "paddle/python/native/errors.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/slot.h"

namespace paddle::python {
namespace {

// A string as a template argument.
template <size_t kSize>
struct Name {
  consteval Name(const char (&literal)[kSize]) {
    std::ranges::copy(literal, text);
  }
  char text[kSize]{};
};

template <Name kName>
PyObject* Operate(PyObject* out, auto... objects) {
  return CallFromPython([=] {
    static const Function& function = FindFunction(kName.text);
    return Apply(function, std::array{nb::handle(objects)...},
                 {.out = out, .is_operator = true});
  });
}

template <Name kName>
PyObject* Unary(PyObject* x) {
  return Operate<kName>(Py_None, x);
}

template <Name kName>
PyObject* Binary(PyObject* x, PyObject* y) {
  return Operate<kName>(Py_None, x, y);
}

// Python's Variable has the writes that involve one.
template <Name kName>
PyObject* InPlace(PyObject* x, PyObject* y) {
  const bool is_tensor = nb::isinstance<TensorObject>(x);
  if (is_tensor && nb::isinstance<Var>(y)) {
    return CallFromPython([=] {
      return nb::handle(y).attr("_update")(nb::handle(x), +kName.text);
    });
  }
  return Operate<kName>(is_tensor ? x : Py_None, x, y);
}

template <binaryfunc kPower>
PyObject* WithoutModulus(PyObject* x, PyObject* y, PyObject* modulus) {
  return modulus == Py_None ? kPower(x, y) : Py_NewRef(Py_NotImplemented);
}

PyObject* Compare(PyObject* x, PyObject* y, int comparison) {
  // From Py_LT to Py_GE.
  constexpr std::array kComparisons = {
      Binary<"less">,      Binary<"less_equal">, Binary<"equal">,
      Binary<"not_equal">, Binary<"greater">,    Binary<"greater_equal">};
  return kComparisons[comparison](x, y);
}

}  // namespace

std::vector<PyType_Slot> OperatorSlots() {
  return {
      Slot(Py_nb_add, Binary<"add">),
      Slot(Py_nb_subtract, Binary<"subtract">),
      Slot(Py_nb_multiply, Binary<"multiply">),
      Slot(Py_nb_true_divide, Binary<"divide">),
      Slot(Py_nb_floor_divide, Binary<"floor_divide">),
      Slot(Py_nb_remainder, Binary<"remainder">),
      Slot(Py_nb_divmod, Binary<"divmod">),
      Slot(Py_nb_power, WithoutModulus<Binary<"power">>),
      Slot(Py_nb_and, Binary<"bitwise_and">),
      Slot(Py_nb_or, Binary<"bitwise_or">),
      Slot(Py_nb_xor, Binary<"bitwise_xor">),
      Slot(Py_nb_lshift, Binary<"left_shift">),
      Slot(Py_nb_rshift, Binary<"right_shift">),
      Slot(Py_nb_inplace_add, InPlace<"add">),
      Slot(Py_nb_inplace_subtract, InPlace<"subtract">),
      Slot(Py_nb_inplace_multiply, InPlace<"multiply">),
      Slot(Py_nb_inplace_true_divide, InPlace<"divide">),
      Slot(Py_nb_inplace_floor_divide, InPlace<"floor_divide">),
      Slot(Py_nb_inplace_remainder, InPlace<"remainder">),
      Slot(Py_nb_inplace_power, WithoutModulus<InPlace<"power">>),
      Slot(Py_nb_inplace_and, InPlace<"bitwise_and">),
      Slot(Py_nb_inplace_or, InPlace<"bitwise_or">),
      Slot(Py_nb_inplace_xor, InPlace<"bitwise_xor">),
      Slot(Py_nb_inplace_lshift, InPlace<"left_shift">),
      Slot(Py_nb_inplace_rshift, InPlace<"right_shift">),
      Slot(Py_nb_positive, Unary<"positive">),
      Slot(Py_nb_negative, Unary<"negative">),
      Slot(Py_nb_absolute, Unary<"absolute">),
      Slot(Py_nb_invert, Unary<"invert">),
      Slot(Py_tp_richcompare, Compare),
  };
}

}  // namespace paddle::python
