// Turns vector code into a loop of AVX2 or AVX-512 instructions.

#include <xbyak/xbyak.h>

#include <array>
#include <cstddef>
#include <span>

#include "operators/engines/elementwise/cpu/loop.h"
#include "operators/engines/elementwise/jit/registers.h"
#include "operators/engines/elementwise/jit/vector_code.h"

namespace paddle::operators::jit {
namespace {

using framework::DataType;
using platform::Isa;
using Xbyak::Address;
using Xbyak::Operand;
using Xbyak::Opmask;
using Xbyak::Reg64;
using Xbyak::Xmm;
using Xbyak::Ymm;

// One for each run. rdi and rsi hold the function's arguments.
constexpr std::array kPointers = {
    Operand::RAX, Operand::RCX, Operand::RDX, Operand::R8,  Operand::R9,
    Operand::R10, Operand::R11, Operand::RBX, Operand::RBP, Operand::R12,
    Operand::R13, Operand::R14, Operand::R15};
constexpr size_t kFirstCalleeSaved = 7;

// Of the vector registers, one is kept back for stores that narrow. Of the
// masks, k0 cannot select.
constexpr int VectorRegisters(Isa isa) { return isa == Isa::kAvx512 ? 31 : 15; }
constexpr int MaskRegisters(Isa isa) { return isa == Isa::kAvx512 ? 7 : 0; }

class LoopWriter : private Xbyak::CodeGenerator {
 public:
  LoopWriter(const VectorCode& code, Isa isa, const std::vector<int>& registers,
             std::span<uint8_t> room)
      : CodeGenerator(room.size(), room.data()),
        code_(code),
        registers_(registers),
        is_avx512_(isa == Isa::kAvx512),
        is_wide_(code.lane_bytes == 8),
        width_(GeneratedWidth(isa, code.lane_bytes) * code.vectors) {}

  // Returns the size.
  size_t Write() {
    const size_t runs = code_.runs.size();
    endbr64();
    for (size_t i = kFirstCalleeSaved; i < runs; ++i) push(Pointer(i));
    WriteInstructions(/*constants=*/true);
    for (size_t i = 0; i < runs; ++i) {
      imul(Pointer(i).cvt32(), dword[RunField(i, offsetof(Run, step))],
           width_ * static_cast<int>(SizeOf(code_.runs[i])));
      mov(Stride(i), Pointer(i));
      mov(Pointer(i), qword[RunField(i, offsetof(Run, data))]);
    }
    Xbyak::Label loop;
    L(loop);
    WriteInstructions(/*constants=*/false);
    for (size_t i = 0; i < runs; ++i) add(Pointer(i), Stride(i));
    sub(rsi, width_);
    jg(loop, T_NEAR);
    vzeroupper();
    for (size_t i = runs; i-- > kFirstCalleeSaved;) pop(Pointer(i));
    ret();
    return getSize();
  }

 private:
  static Reg64 Pointer(size_t run) { return Reg64(kPointers[run]); }
  Xbyak::RegExp RunField(size_t run, size_t offset) const {
    return rdi + run * sizeof(Run) + offset;
  }
  // In the 128 bytes under the stack, which a leaf function may use.
  Address Stride(size_t run) const { return qword[rsp - 8 * (run + 1)]; }

  Address AddressOf(const Instruction& access) const {
    const int first = access.vector * width_ / code_.vectors;
    return ptr[Pointer(access.immediate) + first * SizeOf(access.type)];
  }

  // Register 0 is the one that is kept back.
  Ymm Vector(int id) const {
    return is_avx512_ ? Ymm(registers_[id] + 1, Operand::ZMM, 512)
                      : Ymm(registers_[id] + 1);
  }
  Opmask Mask(int id) const { return Opmask(registers_[id] + 1); }
  Xmm HalfOf(const Ymm& vector) const {
    return Xmm(is_avx512_ ? Operand::YMM : Operand::XMM, vector.getIdx());
  }

  void WriteInstructions(bool constants) {
    for (int id = 0; id < std::ssize(code_.instructions); ++id) {
      const Instruction& instruction = code_.instructions[id];
      if (registers_[id] == kUnused ||
          (instruction.opcode == Opcode::kConstant) != constants)
        continue;
      if (constants) {
        WriteConstant(id, instruction);
      } else if (instruction.opcode == Opcode::kLoad) {
        WriteLoad(Vector(id), instruction.type, AddressOf(instruction));
      } else if (instruction.opcode == Opcode::kStore) {
        WriteStore(instruction);
      } else if (instruction.opcode == Opcode::kCompare) {
        WriteCompare(id, instruction);
      } else if (instruction.opcode == Opcode::kSelect) {
        WriteSelect(Vector(id), instruction.operands);
      } else if (instruction.opcode == Opcode::kFma) {
        WriteFma(Vector(id), instruction.operands);
      } else if (instruction.type == DataType::kBool && is_avx512_) {
        WriteMaskLogic(Mask(id), instruction);
      } else if (instruction.operands[1] >= 0) {
        WriteBinary(Vector(id), instruction);
      } else {
        WriteUnary(Vector(id), instruction);
      }
    }
  }

  void WriteConstant(int id, const Instruction& constant) {
    const bool is_mask = constant.type == DataType::kBool;
    uint64_t bits = constant.immediate;
    if (is_mask) {
      bits = 0 - bits;
    } else if (!is_wide_) {
      bits |= bits << 32;
    }
    mov(rax, bits);
    if (is_mask && is_avx512_) {
      kmovw(Mask(id), eax);
    } else {
      vmovq(xmm0, rax);
      vpbroadcastq(Vector(id), xmm0);
    }
  }

  void WriteLoad(const Ymm& to, DataType type, const Address& from) {
    if (type == DataType::kFloat16) {
      vcvtph2ps(to, from);
    } else if (type == DataType::kBool) {
      is_wide_ ? vpmovzxbq(to, from) : vpmovzxbd(to, from);
    } else {
      vmovups(to, from);
    }
  }

  void WriteStore(const Instruction& store) {
    const size_t run = store.immediate;
    const Ymm value = Vector(store.operands[0]);
    const Address to = AddressOf(store);
    if (code_.runs[run] == DataType::kFloat16) {
      vcvtps2ph(to, value, kToNearest);
    } else if (code_.runs[run] == DataType::kBool) {
      WriteBoolStore(to, value);
    } else {
      Xbyak::Label streamed;
      Xbyak::Label done;
      cmp(byte[RunField(run, offsetof(Run, is_streamed))], 0);
      jne(streamed);
      vmovups(to, value);
      jmp(done);
      L(streamed);
      vmovntps(to, value);
      L(done);
    }
  }

  void WriteBoolStore(const Address& to, const Ymm& value) {
    if (is_avx512_) {
      is_wide_ ? vpmovqb(to, value) : vpmovdb(to, value);
      return;
    }
    vextracti128(xmm0, value, 1);
    vpackssdw(xmm0, HalfOf(value), xmm0);
    if (is_wide_) vpackssdw(xmm0, xmm0, xmm0);
    vpacksswb(xmm0, xmm0, xmm0);
    is_wide_ ? vmovd(to, xmm0) : vmovq(to, xmm0);
  }

  void WriteCompare(int id, const Instruction& compare) {
    is_avx512_ ? WriteCompareTo(Mask(id), compare)
               : WriteCompareTo(Vector(id), compare);
  }

  template <typename Result>
  void WriteCompareTo(const Result& to, const Instruction& compare) {
    const Ymm a = Vector(compare.operands[0]);
    const Ymm b = Vector(compare.operands[1]);
    const auto comparison = static_cast<uint8_t>(compare.immediate);
    if (IsFloat(compare.type)) {
      is_wide_ ? vcmppd(to, a, b, comparison) : vcmpps(to, a, b, comparison);
    } else if (comparison == kEqual) {
      is_wide_ ? vpcmpeqq(to, a, b) : vpcmpeqd(to, a, b);
    } else {
      vpcmpgtd(to, b, a);
    }
  }

  void WriteSelect(const Ymm& to, const std::array<int, 3>& operands) {
    const auto [mask, if_true, if_false] = operands;
    if (!is_avx512_) {
      vblendvps(to, Vector(if_false), Vector(if_true), Vector(mask));
    } else if (is_wide_) {
      vblendmpd(to | Mask(mask), Vector(if_false), Vector(if_true));
    } else {
      vblendmps(to | Mask(mask), Vector(if_false), Vector(if_true));
    }
  }

  // The instruction overwrites one of its three operands.
  void WriteFma(const Ymm& to, const std::array<int, 3>& operands) {
    const Ymm a = Vector(operands[0]);
    const Ymm b = Vector(operands[1]);
    const Ymm c = Vector(operands[2]);
    if (to == a || to == b) {
      vfmadd213ps(to, to == a ? b : a, c);
      return;
    }
    if (to != c) vmovaps(to, c);
    vfmadd231ps(to, a, b);
  }

  void WriteMaskLogic(const Opmask& to, const Instruction& logic) {
    const Opmask a = Mask(logic.operands[0]);
    const Opmask b = Mask(logic.operands[1]);
    if (logic.opcode == Opcode::kAnd) kandw(to, a, b);
    if (logic.opcode == Opcode::kOr) korw(to, a, b);
    if (logic.opcode == Opcode::kXor) kxorw(to, a, b);
  }

  // The only integers that have arithmetic are of 32 bits.
  void WriteBinary(const Ymm& to, const Instruction& binary) {
    const Ymm a = Vector(binary.operands[0]);
    const Ymm b = Vector(binary.operands[1]);
    const Opcode opcode = binary.opcode;
    if (opcode == Opcode::kAnd) vandps(to, a, b);
    if (opcode == Opcode::kOr) vorps(to, a, b);
    if (opcode == Opcode::kXor) vxorps(to, a, b);
    if (IsFloat(binary.type)) {
      if (opcode == Opcode::kAdd)
        is_wide_ ? vaddpd(to, a, b) : vaddps(to, a, b);
      if (opcode == Opcode::kSub)
        is_wide_ ? vsubpd(to, a, b) : vsubps(to, a, b);
      if (opcode == Opcode::kMul)
        is_wide_ ? vmulpd(to, a, b) : vmulps(to, a, b);
      if (opcode == Opcode::kDiv)
        is_wide_ ? vdivpd(to, a, b) : vdivps(to, a, b);
    } else {
      if (opcode == Opcode::kAdd) vpaddd(to, a, b);
      if (opcode == Opcode::kSub) vpsubd(to, a, b);
      if (opcode == Opcode::kMul) vpmulld(to, a, b);
    }
  }

  void WriteUnary(const Ymm& to, const Instruction& unary) {
    const Ymm x = Vector(unary.operands[0]);
    const auto rounding = static_cast<uint8_t>(unary.immediate);
    if (unary.opcode == Opcode::kSqrt) {
      is_wide_ ? vsqrtpd(to, x) : vsqrtps(to, x);
    } else if (unary.opcode == Opcode::kIntToFloat) {
      vcvtdq2ps(to, x);
    } else if (unary.opcode == Opcode::kFloatToInt) {
      vcvttps2dq(to, x);
    } else if (unary.opcode == Opcode::kRoundToHalf) {
      vcvtps2ph(HalfOf(to), x, kToNearest);
      vcvtph2ps(to, HalfOf(to));
    } else if (is_avx512_) {
      is_wide_ ? vrndscalepd(to, x, rounding) : vrndscaleps(to, x, rounding);
    } else {
      is_wide_ ? vroundpd(to, x, rounding) : vroundps(to, x, rounding);
    }
  }

  const VectorCode& code_;
  const std::vector<int>& registers_;
  const bool is_avx512_;
  const bool is_wide_;  // Lanes are of 8 bytes.
  const int width_;
};

}  // namespace

int GeneratedWidth(Isa isa, int lane_bytes) {
  if (isa == Isa::kAvx512) return 64 / lane_bytes;
  return isa == Isa::kAvx2 ? 32 / lane_bytes : 0;
}

bool Assemble(const VectorCode& code, Isa isa,
              std::vector<uint8_t>& machine_code) {
  const auto registers =
      AssignRegisters(code, VectorRegisters(isa), MaskRegisters(isa));
  if (!registers || code.runs.size() > kPointers.size()) return false;
  constexpr size_t kMostBytesEach = 64;
  const size_t start = machine_code.size();
  machine_code.resize(start + kMostBytesEach * (code.instructions.size() +
                                                code.runs.size() + 1));
  const size_t size =
      LoopWriter(code, isa, *registers, std::span(machine_code).subspan(start))
          .Write();
  machine_code.resize(start + (size + 63) / 64 * 64);
  return true;
}

}  // namespace paddle::operators::jit
