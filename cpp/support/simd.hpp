// One vector register as a C++ type, for the few loops that Eigen's expressions cannot fuse.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "support/types.hpp"

namespace structsvm::simd {

#if defined(__AVX512F__)
constexpr int kBytes = 64;
constexpr int kRegisters = 32;
#elif defined(__AVX2__)
constexpr int kBytes = 32;
constexpr int kRegisters = 16;
#else
constexpr int kBytes = 16;
constexpr int kRegisters = 16;
#endif

template <class T>
struct Register {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Pack [[gnu::vector_size(kBytes)]] = T;
  using Bits [[gnu::vector_size(kBytes)]] = Word;
};

template <class T>
using Pack = typename Register<T>::Pack;
template <class T>
using Bits = typename Register<T>::Bits;
template <class T>
constexpr Index kLanes = kBytes / sizeof(T);

template <class To, class From>
To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
Pack<T> load(const T* source) {
  Pack<T> pack;
  std::memcpy(&pack, source, sizeof pack);
  return pack;
}

template <class T>
void store(T* target, Pack<T> pack) {
  std::memcpy(target, &pack, sizeof pack);
}

template <class T>
Pack<T> broadcast(T value) {
  return value - Pack<T>{};
}

template <class P>
P max(P a, P b) {
  return a > b ? a : b;
}

template <class P>
P min(P a, P b) {
  return a < b ? a : b;
}

// GCC 12 compiles those two into a comparison and a blend.
#if defined(__AVX512F__)
inline Pack<float> max(Pack<float> a, Pack<float> b) { return _mm512_max_ps(a, b); }
inline Pack<float> min(Pack<float> a, Pack<float> b) { return _mm512_min_ps(a, b); }
inline Pack<double> max(Pack<double> a, Pack<double> b) { return _mm512_max_pd(a, b); }
inline Pack<double> min(Pack<double> a, Pack<double> b) { return _mm512_min_pd(a, b); }
#elif defined(__AVX2__)
inline Pack<float> max(Pack<float> a, Pack<float> b) { return _mm256_max_ps(a, b); }
inline Pack<float> min(Pack<float> a, Pack<float> b) { return _mm256_min_ps(a, b); }
inline Pack<double> max(Pack<double> a, Pack<double> b) { return _mm256_max_pd(a, b); }
inline Pack<double> min(Pack<double> a, Pack<double> b) { return _mm256_min_pd(a, b); }
#endif

// a / b, to four digits or so.
template <class P>
P rough_ratio(P a, P b) {
  return a / b;
}

#if defined(__AVX512F__)
inline Pack<float> rough_ratio(Pack<float> a, Pack<float> b) { return a * _mm512_rcp14_ps(b); }
#endif

template <class T>
Eigen::Array<T, kLanes<T>, 1> lanes(Pack<T> pack) {
  Eigen::Array<T, kLanes<T>, 1> values;
  store(values.data(), pack);
  return values;
}

// These two are for short vectors of any alignment, where Eigen spends its time on the ragged ends.
// In the dot product, the last register overlaps the one before it and is masked.
inline double dot(const double* x, const double* y, Index count) {
  constexpr Index kWidth = kLanes<double>;
  if (count < kWidth) return std::inner_product(x, x + count, y, 0.0);
  static constexpr double kEnd[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
  const Index last = count - kWidth;
  Pack<double> sums =
      load(x + last) * load(y + last) * load(kEnd + 9 - kWidth + (count - 1) % kWidth);
  for (Index k = 0; k < last; k += kWidth) sums += load(x + k) * load(y + k);
  return lanes<double>(sums).sum();
}

// y += step x
inline void add_scaled(double step, const double* x, double* y, Index count) {
  constexpr Index kWidth = kLanes<double>;
  Index k = 0;
  for (; k + kWidth <= count; k += kWidth) store(y + k, load(y + k) + step * load(x + k));
  for (; k < count; ++k) y[k] += step * x[k];
}

// The Taylor coefficients of 2^x, enough of them for full precision on [-1/2, 1/2].
template <class T>
constexpr auto exp2_series() {
  std::array<T, sizeof(T) == 4 ? 7 : 13> series{};
  double term = 1;
  for (std::size_t k = 0; k < series.size(); ++k) {
    series[k] = static_cast<T>(term);
    term *= 0.693147180559945309417 / static_cast<double>(k + 1);
  }
  return series;
}

// x = 2^min(x, 0). It bottoms out far above the subnormal numbers, which are slow to multiply.
// The registers advance in step, because each one's operations must wait for one another.
template <class P, int kCount>
[[gnu::always_inline]] inline void exp2_negative(P (&x)[kCount]) {
  using T = std::decay_t<decltype(x[0][0])>;
  constexpr int kMantissa = std::numeric_limits<T>::digits - 1;
  constexpr T kFloor = T{std::numeric_limits<T>::min_exponent} / 2;
  constexpr T kRounder = T{1.5} * static_cast<T>(std::uint64_t{1} << kMantissa);
  constexpr auto kSeries = exp2_series<T>();

  P shifted[kCount], fraction[kCount];
  for (int i = 0; i < kCount; ++i) {
    const P exponent = min(max(x[i], broadcast(kFloor)), P{});
    shifted[i] = exponent + kRounder;  // its low bits now hold round(exponent)
    fraction[i] = exponent - (shifted[i] - kRounder);
    x[i] = broadcast(kSeries.back());
  }
#pragma GCC unroll 16
  for (std::size_t k = 2; k <= kSeries.size(); ++k) {
    for (int i = 0; i < kCount; ++i) x[i] = x[i] * fraction[i] + kSeries[kSeries.size() - k];
  }
  for (int i = 0; i < kCount; ++i) {
    x[i] = bit_cast<P>(bit_cast<Bits<T>>(x[i]) + (bit_cast<Bits<T>>(shifted[i]) << kMantissa));
  }
}

// The position of the largest of a stream of non-negative scores. Each score carries its position
// in its lowest bits, so the search costs one maximum per register.
template <class T>
class ArgMax {
 public:
  static constexpr Index kCapacity = 4096;

  ArgMax() {
    for (Word lane = 0; lane < kLanes<T>; ++lane) position_[lane] = lane;
  }

  void push(Pack<T> scores) {
    best_ = max(bit_cast<Pack<T>>((bit_cast<Bits<T>>(scores) & ~kMask) | position_), best_);
    position_ += Word{kLanes<T>};
  }

  std::pair<Index, T> result() const {
    const auto bits = bit_cast<Word>(lanes<T>(best_).maxCoeff());
    return {static_cast<Index>(bits & kMask), bit_cast<T>(bits & ~kMask)};
  }

 private:
  using Word = typename Register<T>::Word;
  static constexpr Word kMask = kCapacity - 1;

  Pack<T> best_{};
  Bits<T> position_{};
};

}  // namespace structsvm::simd
