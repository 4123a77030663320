#pragma once

#include <brisant/core/portability.hpp>
#include <climits>

namespace brisant::runtime {

/// An operator that the runtime does not know: the interval that holds some integers, and their count.
/// The count shows a value that was dropped or taken twice, and the identity is not all zeros.
struct Hull {
  struct Value {
    int lowest;
    int highest;
    int count;
    bool operator==(const Value&) const = default;
  };

  BRISANT_INLINE static Value identity() { return {INT_MAX, INT_MIN, 0}; }
  BRISANT_INLINE static Value of(int number) { return {number, number, 1}; }
  BRISANT_INLINE Value operator()(const Value& a, const Value& b) const {
    return {a.lowest < b.lowest ? a.lowest : b.lowest, a.highest > b.highest ? a.highest : b.highest,
            a.count + b.count};
  }
};

}  // namespace brisant::runtime
