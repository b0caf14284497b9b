#include "platform/cpu/isa.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "platform/base/flags.h"
#include "platform/errors.h"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <asm/hwcap.h>  // An old glibc does not name the bits.
#include <sys/auxv.h>
#endif

namespace paddle::platform {
namespace {

constexpr std::array kNames = {"scalar", "sse2", "avx2", "avx512", "neon"};

constexpr int kUnchosen = -1;
std::atomic<int> chosen_isa = kUnchosen;

#ifdef __x86_64__
constexpr Isa kBaseline = Isa::kSse2;

bool HasF16c() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
}
#else
constexpr Isa kBaseline = Isa::kNeon;
#endif

// Must agree with the compiler flags in cmake/Isa.cmake.
std::vector<Isa> DetectIsas() {
  std::vector<Isa> isas = {Isa::kScalar};
#ifdef __x86_64__
  isas.push_back(Isa::kSse2);
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2") || !HasF16c()) {
    return isas;
  }
  isas.push_back(Isa::kAvx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    isas.push_back(Isa::kAvx512);
  }
#elif defined(__aarch64__)
  isas.push_back(Isa::kNeon);
#endif
  return isas;
}

#define PADDLET_QUOTE(text) #text
#define PADDLET_NAME_OF(isa) PADDLET_QUOTE(isa)

bool IsBuilt([[maybe_unused]] Isa isa) {
#ifdef PADDLET_ONLY_ISA
  return isa == Isa::kScalar ||
         IsaName(isa) == PADDLET_NAME_OF(PADDLET_ONLY_ISA);
#else
  return true;
#endif
}

std::vector<Isa> UsableIsas() {
  std::vector<Isa> isas = DetectIsas();
  std::erase_if(isas, [](Isa isa) { return !IsBuilt(isa); });
  return isas;
}

Isa RequireSupported(Isa isa) {
  if (!IsBuilt(isa)) {
    throw DeviceError("this build has no code for ", IsaName(isa),
                      "; configure it without PADDLET_NATIVE");
  }
  const std::vector<Isa>& supported = SupportedIsas();
  if (std::ranges::find(supported, isa) != supported.end()) return isa;
  std::vector<std::string_view> names(supported.size());
  std::ranges::transform(supported, names.begin(), IsaName);
  throw DeviceError("this CPU cannot run ", IsaName(isa), "; it has ",
                    Join(names));
}

Isa DefaultIsa() {
  const std::optional<std::string> name = ConfiguredIsa();
  if (!name) return SupportedIsas().back();
  try {
    return RequireSupported(ParseIsa(*name));
  } catch (Error& error) {
    error.AddContext("PADDLET_ISA");
    throw;
  }
}

}  // namespace

std::string_view IsaName(Isa isa) { return kNames[static_cast<size_t>(isa)]; }

Isa ParseIsa(std::string_view name) {
  if (name == "baseline") return kBaseline;
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    throw ValueError("unknown instruction set ", Quote(name),
                     Suggest(name, {kNames.begin(), kNames.end()}));
  }
  return static_cast<Isa>(found - kNames.begin());
}

const std::vector<Isa>& SupportedIsas() {
  static const auto* const isas = new std::vector<Isa>(UsableIsas());
  return *isas;
}

bool HasByteDotProducts(Isa isa) {
#ifdef __x86_64__
  return (isa == Isa::kAvx512 && __builtin_cpu_supports("avx512vnni")) ||
         (isa == Isa::kAvx2 && __builtin_cpu_supports("avxvnni"));
#else
  return isa == Isa::kNeon && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
}

bool HasQuickBfloat16([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
  // Intel's cores have the instruction too, but at half the rate or less.
  return isa == Isa::kAvx512 && __builtin_cpu_supports("avx512bf16") &&
         __builtin_cpu_is("amd");
#else
  return false;
#endif
}

Isa ActiveIsa() {
  const int chosen = chosen_isa.load(std::memory_order_relaxed);
  if (chosen != kUnchosen) return static_cast<Isa>(chosen);
  static const Isa default_isa = DefaultIsa();
  return default_isa;
}

void SetIsa(Isa isa) { chosen_isa = static_cast<int>(RequireSupported(isa)); }

}  // namespace paddle::platform
