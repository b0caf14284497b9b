#include "platform/distributed/mpi.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "platform/base/fingerprint.h"
#include "platform/base/flags.h"
#include "platform/base/parse_number.h"
#include "platform/distributed/world.h"
#include "platform/errors.h"

namespace paddle::platform {
namespace {

using Clock = std::chrono::steady_clock;

// In Open MPI every handle is a pointer, and a built-in one is a symbol's.
using Handle = void*;

constexpr std::string_view kLeaving = "its exit";
constexpr int64_t kMostAtOnce = 1 << 27;  // MPI counts in ints.

int NumberIn(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text ? ParseNumber<int>(text).value_or(otherwise) : otherwise;
}

bool IsLaunched() {
  if (NumberIn("OMPI_COMM_WORLD_SIZE", 2) > 1 && NumberIn("PMIX_RANK", -1) >= 0)
    return true;
  // Going on alone would train as many separate models.
  if (NumberIn("PMI_SIZE", 1) > 1) {
    throw DeviceError(
        "this process was started by a launcher of MPICH's kind; expected Open "
        "MPI's mpirun");
  }
  return false;
}

class World {
 public:
  // Null if this process is alone.
  static World* Get() {
    static World* const world = IsLaunched() ? new World : nullptr;
    return world;
  }

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::mutex& mutex() { return mutex_; }

  Handle Symbol(const char* name) const {
    if (void* symbol = dlsym(library_, name)) return symbol;
    throw DeviceError("the MPI library lacks ", name, "; expected Open MPI");
  }

  // Starts a collective call, whose last two arguments this adds, and waits.
  template <typename... Arguments>
  void Run(const char* function, Arguments... arguments) {
    Await(Start(function, arguments...), timeout_);
  }

  void Agree(std::string_view purpose) {
    if (!failure_.empty())
      throw DeviceError("an earlier collective call failed: ", failure_);
    // A long purpose is cut short, but all of it counts.
    own_ = {Fingerprint(purpose)};
    purpose.copy(own_.text.data(), own_.text.size() - 1);
    const int bytes = sizeof(own_);
    Handle byte = Symbol("ompi_mpi_byte");
    Await(Start("MPI_Iallgather", &own_, bytes, byte, all_.data(), bytes, byte),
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

  // Global, since Open MPI's plug-ins look its symbols up there.
  World() : library_(dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr) {
      throw DeviceError(
          "this process is one of several, but Open MPI cannot be "
          "loaded: ",
          dlerror());
    }
    int was_started = 0;
    Call("MPI_Initialized", &was_started);
    owns_mpi_ = was_started == 0;
    constexpr int kOneThreadAtATime = 2;
    int provided = 0;
    if (owns_mpi_)
      Call("MPI_Init_thread", nullptr, nullptr, kOneThreadAtATime, &provided);
    // A copy, so that the host's own messages cannot meet ours.
    Call("MPI_Comm_dup", Symbol("ompi_mpi_comm_world"), &ranks_);
    Call("MPI_Comm_set_errhandler", ranks_, Symbol("ompi_mpi_errors_return"));
    Call("MPI_Comm_rank", ranks_, &rank_);
    Call("MPI_Comm_size", ranks_, &size_);
    all_.resize(size_);
    on_exit([](int status,
               void* self) { static_cast<World*>(self)->Leave(status); },
            this);
  }

  template <typename... Arguments>
  void Call(const char* function, Arguments... arguments) {
    const int status =
        reinterpret_cast<int (*)(Arguments...)>(Symbol(function))(arguments...);
    if (status == 0) return;
    is_stuck_ = true;
    Fail(StrCat(function, " failed with the code ", status));
  }

  template <typename... Arguments>
  Handle Start(const char* function, Arguments... arguments) {
    Handle request = nullptr;
    Call(function, arguments..., ranks_, &request);
    return request;
  }

  // MPI makes progress only while it is polled, so this sleeps little.
  void Await(Handle request, Clock::duration timeout) {
    using std::chrono_literals::operator""ms;
    const Clock::time_point start = Clock::now();
    for (int is_done = 0;;) {
      Call("MPI_Test", &request, &is_done, nullptr);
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
  // So one that failed leaves without it, whereupon mpirun ends the job, and
  // one that did not tells them first.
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
    attempt([&] { Call("MPI_Finalized", &has_ended); });
    if (has_ended == 0) attempt([this] { Agree(kLeaving); });
    if (has_ended == 0 && owns_mpi_) attempt([this] { Call("MPI_Finalize"); });
    failure_ = "the process is exiting";
    mutex_.unlock();
  }

  const std::chrono::seconds timeout_{ConfiguredCollectiveTimeout()};
  const pid_t process_ = getpid();
  void* const library_;
  bool owns_mpi_ = false;
  Handle ranks_ = nullptr;
  int rank_ = 0;
  int size_ = 1;
  std::mutex mutex_;
  // Members, since a call that is given up on still points to them.
  Purpose own_ = {};
  std::vector<Purpose> all_;
  std::string failure_;
  bool is_stuck_ = false;  // MPI must not be called again.
};

}  // namespace

int WorldRank() { return World::Get() ? World::Get()->rank() : 0; }

int WorldSize() { return World::Get() ? World::Get()->size() : 1; }

int LocalRank() {
  return NumberIn("OMPI_COMM_WORLD_LOCAL_RANK", NumberIn("SLURM_LOCALID", 0));
}

namespace mpi {

Turn::Turn(std::string_view purpose) : lock_(World::Get()->mutex()) {
  World::Get()->Agree(purpose);
}

void Turn::Sum(void* data, int64_t count, Element element) const {
  constexpr std::pair<const char*, int> kTypes[] = {{"ompi_mpi_int32_t", 4},
                                                    {"ompi_mpi_int64_t", 8},
                                                    {"ompi_mpi_float", 4},
                                                    {"ompi_mpi_double", 8}};
  constexpr intptr_t kInPlace = 1;
  const auto [type, size] = kTypes[static_cast<size_t>(element)];
  World& world = *World::Get();
  for (int64_t done = 0; done < count; done += kMostAtOnce) {
    world.Run("MPI_Iallreduce", kInPlace,
              static_cast<std::byte*>(data) + done * size,
              static_cast<int>(std::min(count - done, kMostAtOnce)),
              world.Symbol(type), world.Symbol("ompi_mpi_op_sum"));
  }
}

void Turn::Broadcast(void* data, size_t bytes, int root) const {
  World& world = *World::Get();
  for (size_t done = 0; done < bytes; done += kMostAtOnce) {
    world.Run("MPI_Ibcast", static_cast<std::byte*>(data) + done,
              static_cast<int>(std::min<size_t>(bytes - done, kMostAtOnce)),
              world.Symbol("ompi_mpi_byte"), root);
  }
}

}  // namespace mpi
}  // namespace paddle::platform
