// A fixed pseudo-random sequence that is the same everywhere, as the standard shuffles are not.
#pragma once

#include <cstdint>
#include <utility>

#include "support/types.hpp"

namespace structsvm {

class Noise {
 public:
  // In (0, 1).
  double uniform() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return (static_cast<double>(static_cast<std::uint32_t>(state_ >> 32)) + 0.5) * 0x1p-32;
  }

  void shuffle(Indices& items) {
    for (Index left = length(items); left > 1; --left) {
      std::swap(items[left - 1], items[static_cast<Index>(uniform() * static_cast<double>(left))]);
    }
  }

 private:
  std::uint64_t state_ = 1;
};

}  // namespace structsvm
