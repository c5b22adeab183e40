// Dirac operators, from the one description of an action.

#include "objects.hpp"

namespace latko::python {
namespace {

ActionValue action_value(const ActionKey& key, nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return nb::cast<std::string>(value);
  double number = 0;
  Scalars numbers;
  if (nb::isinstance<nb::bool_>(value))
    nb::raise_type_error("'%s' cannot be True or False", key.name.c_str());
  if (nb::try_cast(value, numbers)) return numbers;
  if (is_complex(value) || !nb::try_cast(value, number)) {
    nb::raise_type_error("'%s' takes %s, not %s", key.name.c_str(),
                         key.type == ActionKey::Type::word ? "a word" : "real numbers",
                         nb::repr(value).c_str());
  }
  // Some words are numbers, as in recon=12.
  return key.type == ActionKey::Type::word ? ActionValue(formatted("{}", number))
                                           : ActionValue(number);
}

nb::object python_value(const ActionKey& key, const ActionValue& value) {
  if (key.type == ActionKey::Type::word) return nb::cast(value.word);
  if (key.type == ActionKey::Type::list) return nb::tuple(nb::cast(value.numbers).attr("tolist")());
  return key.type == ActionKey::Type::real ? nb::cast(value.numbers[0])
                                           : nb::cast(static_cast<int>(value.numbers[0]));
}

nb::typed<nb::dict, nb::str, nb::any> keys_in_use(const HeldDirac& dirac) {
  nb::dict keys;
  for (const ActionKey& key : action_keys()) {
    if (!key.is_for_hmc && dirac->action.uses(key))
      keys[key.name.c_str()] = python_value(key, dirac->action.value(key.name));
  }
  return keys;
}

std::string dirac_doc() {
  std::string doc =
      "A Dirac operator on a gauge field. Its keywords are the keys of a run file's fermion, of "
      "which these count here:\n";
  for (const ActionKey& key : action_keys()) {
    if (key.is_for_hmc) continue;
    doc += formatted("\n{}: {}", key.name, key.help);
    for (const std::string& word : key.words)
      doc += (word == key.words.front() ? ": " : ", ") + word;
    doc += '.';
  }
  return doc;
}

HeldField applied(const HeldDirac& dirac, const HeldField& in, bool dagger) {
  EvenOddOperator& op = *dirac->op;
  detail::require_shape("the operator", in->field, op.geometry(), op.shape(in->field.vectors()));
  HeldField out = field_like(*in);
  op.apply(out->field, in->field, dagger ? Dagger::yes : Dagger::no);
  return out;
}

}  // namespace

ActionValues action_values(const nb::kwargs& keys) {
  ActionValues values;
  for (const auto& [name, value] : keys) {
    const ActionKey& key = action_key(nb::cast<std::string>(name));
    values[key.name] = action_value(key, value);
  }
  return values;
}

void bind_dirac(nb::module_& module) {
  nb::class_<HeldDirac>(module, "Dirac", dirac_doc().c_str())
      .def(
          "__init__",
          [](HeldDirac* self, const HeldGauge& gauge, const nb::kwargs& keys) {
            const ActionValues values = action_values(keys);
            const Call call;
            const Action action(values);
            new (self) HeldDirac({action, gauge->gauge.group(), make_dirac(gauge->gauge, action)});
          },
          "gauge"_a, "keys"_a,
          nb::sig("def __init__(self, gauge: GaugeField, **keys: object) -> None"))
      .def_prop_ro("keys", keys_in_use, "Those that it depends on, with their defaults filled in.")
      .def_prop_ro("geometry",
                   [](const HeldDirac& self) {
                     return guarded([&] { return HeldGeometry(self->op->geometry()); });
                   })
      .def("apply", applied, "field"_a, nb::kw_only(), "dagger"_a = false, Guarded(),
           "D or D† on each vector. Möbius fermions need their fifth dimension.")
      .def(
          "__matmul__",
          [](const HeldDirac& self, const HeldField& in) { return applied(self, in, false); },
          nb::is_operator(), Guarded())
      .def(
          "import_source",
          [](const HeldDirac& self, const HeldField& source) {
            EvenOddOperator& op = *self->op;
            const int vectors = source->field.vectors();
            detail::require_shape("a source", source->field, op.geometry(),
                                  op.physical_shape(vectors));
            HeldField b({{op.geometry(), op.shape(vectors)}, source->origin});
            op.import_source(b->field, source->field);
            return b;
          },
          "source"_a, Guarded(),
          "A four-dimensional source in the operator's own shape. Its solution then has any fifth "
          "dimension.")
      .def(
          "export_solution",
          [](const HeldDirac& self, const HeldField& x) {
            EvenOddOperator& op = *self->op;
            const int vectors = x->field.vectors();
            detail::require_shape("a solution", x->field, op.geometry(), op.shape(vectors));
            HeldField quarks({{op.geometry(), op.physical_shape(vectors)}, x->origin});
            op.export_solution(quarks->field, x->field);
            return quarks;
          },
          "x"_a, Guarded(), "The four-dimensional quarks in such a solution.")
      .def("__repr__", [](const HeldDirac& self) {
        nb::list keys;
        for (const auto& [name, value] : keys_in_use(self)) {
          const ActionKey& key = action_key(nb::cast<std::string>(name));
          if (key.name == "action" || key.is_required ||
              !(self->action.value(key.name) == key.usual))
            keys.append(nb::str("{}={!r}").format(name, value));
        }
        return nb::str("<latko.Dirac on {}: {}>")
            .format(to_string(self->op->geometry().size()), nb::str(", ").attr("join")(keys));
      });
}

}  // namespace latko::python
