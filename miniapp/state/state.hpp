#pragma once

#include "mesh/field.hpp"
#include "state/units.hpp"

namespace brisant {

/// A field from the block allocator: zeroed, and resident on the device.
inline Field makeZeroedField(const Domain& domain, int components, runtime::MemoryResource resource,
                             Precision precision) {
  Field field(domain, components, resource, runtime::Source::Blocks, precision);
  field.preferDevice();
  field.prefetch(runtime::MemorySide::Device);
  domain.queue.zero(field.buffer().data(), field.buffer().bytes());
  return field;
}

/// Such a field, of the conserved variables.
inline Field makeState(const Domain& domain, runtime::MemoryResource resource,
                       Precision precision = Precision::Double) {
  return makeZeroedField(domain, kVariables, resource, precision);
}

/// The arrays of a state whose number type is Real, as kernels capture them. Cells are loaded into the given
/// units, and stored from them.
template <class Real>
struct StateArrays {
  /// `axes` gives the order of the momenta.
  explicit StateArrays(const Field& state, const Int3& axes = {0, 1, 2}, const Units& units = {})
      : scaling(units) {
    for (int v = 0; v < kVariables; ++v) arrays[v] = state.component<Real>(v);
    for (int axis = 0; axis < 3; ++axis)
      arrays[kMomentum + axis] = state.component<Real>(kMomentum + axes[axis]);
  }

  BRISANT_INLINE Conserved<Real> load(CellIndex at) const {
    return scaling.toWorking(Conserved<Real>::gather(arrays, at));
  }
  BRISANT_INLINE void store(CellIndex at, const Conserved<Real>& u) const {
    scaling.toStored(u).scatter(arrays, at);
  }
  BRISANT_INLINE void storeIf(bool condition, CellIndex at, const Conserved<Real>& u) const {
    const Conserved<Real> stored = scaling.toStored(u);
    BRISANT_UNROLL
    for (int v = 0; v < kVariables; ++v) brisant::storeIf(condition, arrays[v], at, stored[v]);
  }

  Real* arrays[kVariables];
  Scaling<Real> scaling;
};

/// A state of either precision, seen as doubles. A float widens exactly, so all but the step need no second
/// version. Storing rounds.
class StateView {
 public:
  explicit StateView(const Field& state)
      : is_single_(state.precision() == Precision::Single), doubles_(state), floats_(state) {}

  BRISANT_INLINE Conserved<double> load(CellIndex at) const {
    return is_single_ ? Conserved<double>::gather(floats_.arrays, at) : doubles_.load(at);
  }
  BRISANT_INLINE void store(CellIndex at, const Conserved<double>& u) const {
    if (is_single_) {
      u.scatter(floats_.arrays, at);
    } else {
      doubles_.store(at, u);
    }
  }

 private:
  bool is_single_;
  StateArrays<double> doubles_;
  StateArrays<float> floats_;
};

}  // namespace brisant
