// Weighted selection. It does not branch on its comparisons, which makes it several times quicker
// than std::nth_element on the solvers' unpredictable keys.
#pragma once

#include <algorithm>
#include <utility>

#include "support/types.hpp"

namespace structsvm {

// Moves the items that pass `test` to the front, and returns where they end.
template <class Item, class Test>
Item* move_to_front(Item* first, Item* last, const Test& test) {
  for (Item* next = first; next != last; ++next) {
    const Item item = std::exchange(*next, *first);
    *first = item;
    first += Index{test(item)};
  }
  return first;
}

struct Quantile {
  double key = kInfinity, surplus = kInfinity;
};

// The least key up to which the weights add up to `level`, and by how much they pass it. Afterwards
// the items with smaller keys come first, and then those with that key.
template <class Item, class Weight>
Quantile select(std::vector<Item>& items, double level, const Weight& weight) {
  const auto total = [&](const Item* first, const Item* last) {
    return std::transform_reduce(first, last, 0.0, std::plus{}, weight);
  };
  Item *first = items.data(), *last = first + items.size();
  while (first != last) {
    const Index quarter = (last - first) / 4;
    const double a = first[quarter].key, b = first[2 * quarter].key, c = first[3 * quarter].key;
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    Item* ties = move_to_front(first, last, [=](Item item) { return item.key < pivot; });
    const double below = total(first, ties);
    if (below >= level && ties != first) {
      last = ties;
      continue;
    }
    // Ties need a pass of their own only once they hold up the search.
    const auto tied = [=](Item item) { return !(item.key > pivot); };
    Item* above = ties == first ? move_to_front(first, last, tied) : ties;
    level -= below + total(ties, above);
    // A range that reached the level as a whole may miss it by rounding when it is summed in parts.
    const bool reached = level <= 0 || (above == last && last != items.data() + items.size());
    if (reached) return {pivot, std::max(0.0, -level)};
    first = above;
  }
  return {};
}

// An index with the key that ranks it.
struct Ranked {
  double key;
  Index index;
};

// Keeps the `count` items with the least keys, in no particular order.
inline void keep_least(std::vector<Ranked>& items, Index count) {
  if (count >= length(items)) return;
  select(items, static_cast<double>(count), [](Ranked) { return 1.0; });
  items.resize(count);
}

}  // namespace structsvm
