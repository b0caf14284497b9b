#include "paddle/testing/test_program.h"

#include "paddle/testing/mirror.h"
#include "paddle/testing/scoped_settings.h"
#include "platform/cpu/isa.h"
#include "platform/errors.h"

namespace paddle::test {

PlacedProgram::PlacedProgram(const TestProgram& program, Place place)
    : program_(program), place_(place) {
  for (const NamedTensor& input : program.inputs) {
    feed_.push_back(Mirror(input.tensor, place));
    originals_.push_back(input.tensor.Clone());
  }
}

framework::PreparedProgram PlacedProgram::Prepare(Sizes sizes) const {
  framework::Executor executor(place_);
  executor.SkipPasses({"all"});  // They could do the kernel's work for it.
  return executor.Prepare(program_.With(sizes));
}

Mismatch PlacedProgram::FindChangedInput() const {
  for (size_t i = 0; i < feed_.size(); ++i) {
    if (const Mismatch change =
            Compare(Mirror(feed_[i], CPUPlace()), originals_[i]))
      return StrCat("the input ", program_.inputs[i].name,
                    " was changed: ", *change);
  }
  return std::nullopt;
}

Mismatch OnEachTarget(const std::vector<Place>& places,
                      const std::function<Mismatch(Place)>& check) {
  const auto attempt = [&check](Place place) -> Mismatch {
    try {
      return check(place);
    } catch (const DeviceError& error) {
      return StrCat("threw ", error.what());
    }
  };
  const ScopedSettings settings;
  for (const Place place : places) {
    for (const platform::Isa isa : platform::SupportedIsas()) {
      platform::SetIsa(isa);
      if (const Mismatch mismatch = attempt(place))
        return StrCat("on ", place,
                      place.is_cpu() ? StrCat(" with ", IsaName(isa)) : "",
                      ", ", *mismatch);
      if (!place.is_cpu()) break;
    }
  }
  return std::nullopt;
}

}  // namespace paddle::test
