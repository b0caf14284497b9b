#include "platform/distributed/mpi.h"

#define OMPI_SKIP_MPICXX
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "platform/base/fingerprint.h"
#include "platform/base/flags.h"
#include "platform/distributed/launcher.h"
#include "platform/distributed/world.h"
#include "platform/errors.h"

// Open MPI's predefined handles, such as MPI_BYTE, are addresses of its
// globals. This finds them in the opened library, where mpi.h would link to
// them.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) \
  static_cast<type>(MpiSymbol(#global))

// A function of the opened library, with the type that mpi.h gives it.
#define PADDLET_MPI(function) MpiFunction<decltype(function)>(#function)

namespace paddle::platform {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kLeaving = "its exit";
constexpr int64_t kMostAtOnce = 1 << 27;  // MPI counts in ints.

void* OpenMpi() {
  // Global, since Open MPI's plug-ins look its symbols up there.
  void* library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
  if (library != nullptr) return library;
  throw DeviceError(
      "this process is one of several, but Open MPI cannot be loaded: ",
      dlerror());
}

void* MpiSymbol(const char* name) {
  static void* const library = OpenMpi();
  // A host that uses a global has its own copy of it, which the library then
  // uses too.
  const bool is_global = std::string_view(name).starts_with("ompi_");
  if (void* symbol = dlsym(is_global ? RTLD_DEFAULT : library, name))
    return symbol;
  throw DeviceError("the MPI library lacks ", name, "; expected Open MPI");
}

template <typename Signature>
struct MpiFunction {
  explicit MpiFunction(const char* name)
      : name(name), call(reinterpret_cast<Signature*>(MpiSymbol(name))) {}

  const char* name;
  Signature* call;
};

// The type, and its size in bytes.
std::pair<MPI_Datatype, int> MpiTypeOf(mpi::Element element) {
  switch (element) {
    case mpi::Element::kInt32:
      return {MPI_INT32_T, sizeof(int32_t)};
    case mpi::Element::kInt64:
      return {MPI_INT64_T, sizeof(int64_t)};
    case mpi::Element::kFloat:
      return {MPI_FLOAT, sizeof(float)};
    default:
      return {MPI_DOUBLE, sizeof(double)};
  }
}

class World {
 public:
  // Null if this process is alone.
  static World* Get() {
    static World* const world = LaunchedRanks() != 1 ? new World : nullptr;
    return world;
  }

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::mutex& mutex() { return mutex_; }

  // Starts a collective call, whose last two arguments this adds, and waits.
  template <typename Signature, typename... Arguments>
  void Run(MpiFunction<Signature> function, Arguments... arguments) {
    Await(Start(function, arguments...), timeout_);
  }

  void Agree(std::string_view purpose) {
    if (!failure_.empty())
      throw DeviceError("an earlier collective call failed: ", failure_);
    // The text is truncated, but the fingerprint covers all of it.
    own_ = {Fingerprint(purpose)};
    purpose.copy(own_.text.data(), own_.text.size() - 1);
    const int bytes = sizeof(own_);
    Await(Start(PADDLET_MPI(MPI_Iallgather), &own_, bytes, MPI_BYTE,
                all_.data(), bytes, MPI_BYTE),
          purpose == kLeaving ? Clock::duration::max() : timeout_);
    for (int other = 0; other < size_; ++other) {
      if (all_[other].fingerprint == own_.fingerprint) continue;
      Fail(StrCat("rank ", rank_, " is at ", purpose, ", but rank ", other,
                  " is at ", all_[other].text.data()));
    }
  }

 private:
  struct Purpose {
    uint64_t fingerprint;
    std::array<char, 120> text = {};
  };

  World() {
    int was_started = 0;
    Call(PADDLET_MPI(MPI_Initialized), &was_started);
    owns_mpi_ = was_started == 0;
    int provided = 0;
    if (owns_mpi_)
      Call(PADDLET_MPI(MPI_Init_thread), nullptr, nullptr,
           MPI_THREAD_SERIALIZED, &provided);
    // A copy, so that the host's messages stay apart from ours.
    Call(PADDLET_MPI(MPI_Comm_dup), MPI_COMM_WORLD, &ranks_);
    Call(PADDLET_MPI(MPI_Comm_set_errhandler), ranks_, MPI_ERRORS_RETURN);
    Call(PADDLET_MPI(MPI_Comm_rank), ranks_, &rank_);
    Call(PADDLET_MPI(MPI_Comm_size), ranks_, &size_);
    // Under another release's launcher, each process takes itself to be alone.
    if (const int launched = LaunchedRanks().value_or(size_);
        launched != size_) {
      throw DeviceError("the launcher started ", launched,
                        " ranks, but the MPI library finds ", size_,
                        "; use the mpirun that comes with libmpi.so.40");
    }
    all_.resize(size_);
    on_exit([](int status,
               void* self) { static_cast<World*>(self)->Leave(status); },
            this);
  }

  template <typename Signature, typename... Arguments>
  void Call(MpiFunction<Signature> function, Arguments... arguments) {
    const int status = function.call(arguments...);
    if (status == MPI_SUCCESS) return;
    is_stuck_ = true;
    Fail(StrCat(function.name, " failed with the code ", status));
  }

  template <typename Signature, typename... Arguments>
  MPI_Request Start(MpiFunction<Signature> function, Arguments... arguments) {
    MPI_Request request = nullptr;
    Call(function, arguments..., ranks_, &request);
    return request;
  }

  // MPI makes progress only while it is polled, so this sleeps little.
  void Await(MPI_Request request, Clock::duration timeout) {
    using std::chrono_literals::operator""ms;
    const Clock::time_point start = Clock::now();
    for (int is_done = 0;;) {
      Call(PADDLET_MPI(MPI_Test), &request, &is_done, MPI_STATUS_IGNORE);
      if (is_done != 0) return;
      const Clock::duration waited = Clock::now() - start;
      if (waited > timeout) {
        is_stuck_ = true;
        Fail(StrCat(
            "rank ", rank_, " has waited ", timeout_.count(),
            " s for the others; PADDLET_COLLECTIVE_TIMEOUT_S sets how long"));
      }
      if (waited > 1000ms) std::this_thread::sleep_for(0.05ms);
    }
  }

  [[noreturn]] void Fail(const std::string& reason) {
    failure_ = reason;
    throw DeviceError(reason);
  }

  // MPI_Finalize waits for the other ranks, which may be waiting for this one.
  // So a rank that failed exits without it, and mpirun ends the job. A rank
  // that succeeded first tells the others that it is leaving.
  void Leave(int status) noexcept {
    if (status != 0 || getpid() != process_ || !mutex_.try_lock()) return;
    const auto attempt = [this](const auto& step) {
      try {
        if (!is_stuck_) step();
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the others
                                // report it.
      }
    };
    int has_ended = 0;
    attempt([&] { Call(PADDLET_MPI(MPI_Finalized), &has_ended); });
    if (has_ended == 0) attempt([this] { Agree(kLeaving); });
    if (has_ended == 0 && owns_mpi_)
      attempt([this] { Call(PADDLET_MPI(MPI_Finalize)); });
    failure_ = "the process is exiting";
    mutex_.unlock();
  }

  const std::chrono::seconds timeout_{ConfiguredCollectiveTimeout()};
  const pid_t process_ = getpid();
  bool owns_mpi_ = false;
  MPI_Comm ranks_ = nullptr;
  int rank_ = 0;
  int size_ = 1;
  std::mutex mutex_;
  // Members, since a call that has timed out still points to them.
  Purpose own_ = {};
  std::vector<Purpose> all_;
  std::string failure_;
  bool is_stuck_ = false;  // MPI must not be called again.
};

}  // namespace

int WorldRank() { return World::Get() ? World::Get()->rank() : 0; }

int WorldSize() { return World::Get() ? World::Get()->size() : 1; }

namespace mpi {

Turn::Turn(std::string_view purpose) : lock_(World::Get()->mutex()) {
  World::Get()->Agree(purpose);
}

void Turn::Sum(void* data, int64_t count, Element element) const {
  const auto [type, size] = MpiTypeOf(element);
  World& world = *World::Get();
  for (int64_t done = 0; done < count; done += kMostAtOnce) {
    world.Run(PADDLET_MPI(MPI_Iallreduce), MPI_IN_PLACE,
              static_cast<std::byte*>(data) + done * size,
              static_cast<int>(std::min(count - done, kMostAtOnce)), type,
              MPI_SUM);
  }
}

void Turn::Broadcast(void* data, size_t bytes, int root) const {
  World& world = *World::Get();
  for (size_t done = 0; done < bytes; done += kMostAtOnce) {
    world.Run(PADDLET_MPI(MPI_Ibcast), static_cast<std::byte*>(data) + done,
              static_cast<int>(std::min<size_t>(bytes - done, kMostAtOnce)),
              MPI_BYTE, root);
  }
}

}  // namespace mpi
}  // namespace paddle::platform
