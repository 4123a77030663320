#include <brisant/comm/all_reduce.hpp>
#include <brisant/reduce/operators.hpp>
#include <utility>

#include "hydro/nozzle.hpp"
#include "tracers/carry_kernel.hpp"
#include "tracers/halos.hpp"
#include "tracers/rough_cells.hpp"
#include "tracers/tracers.hpp"

namespace brisant {
namespace {

Field fieldOf(const Config& config, const Domain& domain, int components) {
  return makeZeroedField(domain, components, config.memory.fields, config.hydro.precision);
}

/// Like the gas's step, the kernel reads the cells that ghost cells would copy, unless inlets are painted
/// over those. Past a boundary that is not periodic, the fluxes are the ghost cells' zeros.
BlockEnds followedEnds(const Domain& domain, const SweepFrame& frame, const HaloPlan& halo, bool follows,
                       bool of_fluxes) {
  HaloShape shape{};
  for (int axis = 0; axis < 3; ++axis) {
    const bool wraps = domain.mesh.boundaries[axis][0] == Boundary::Periodic;
    shape.follows_ends[axis] = follows && domain.mesh.active(axis) && (wraps || !of_fluxes);
  }
  return endsOf(frame, shape, halo);
}

template <class Real>
struct PaintInletFractions {
  Nozzle nozzle;
  std::array<double, kMostTracers> fractions;
  int count;
  const Real* density;
  Real* tracers;

  BRISANT_INLINE void operator()(int i, int j, int k) const {
    const Int3 here = nozzle.inBlock(i, j, k);
    if (Conserved<double> unused{}; !nozzle.covers(here, unused)) return;
    const CellIndex at = nozzle.index(here);
    for (int tracer = 0; tracer < count; ++tracer)
      tracers[tracer * nozzle.block.layout.component_stride + at] =
          static_cast<Real>(fractions[tracer]) * density[at];
  }
};

/// The gas's density when a share of its step is done.
template <class Real>
struct DensityPartWay {
  BlockView block;
  const Real* before;
  const Real* after;
  Real share;
  Real* between;

  BRISANT_INLINE void operator()(int i, int j, int k) const {
    const CellIndex at = block.index(i, j, k);
    between[at] = mulAdd(share, after[at] - before[at], before[at]);
  }
};

template <class Kernel, class Real>
void launchBatch(const runtime::RunQueue& queue, const Carry<Real>& carry, int first) {
  runtime::RunCommand command(queue, "carry tracers");
  const Kernel kernel(command, carry, first);
  runtime::launchPhases<runtime::LaunchBounds<Kernel::kThreads>>(command, {kernel.groups(), Kernel::kThreads},
                                                                 kernel);
}

template <class Real, bool HasY>
void launchCarry(const runtime::RunQueue& queue, const Carry<Real>& carry) {
  constexpr int kBatch = 4;
  using Batched = CarryKernel<Real, HasY, kBatch>;
  const bool can_batch = runtime::RunCommand(queue).hasRoomFor(Batched::kLocalValues * sizeof(Real));
  int first = 0;
  for (; can_batch && first + 1 < carry.tracers; first += kBatch) launchBatch<Batched>(queue, carry, first);
  for (; first < carry.tracers; ++first) launchBatch<CarryKernel<Real, HasY, 1>>(queue, carry, first);
}

template <class Real, int Axes>
void redoRoughCells(const runtime::RunQueue& queue, const Carry<Real>& carry) {
  runtime::forEach(runtime::RunCommand(queue, "redo rough cells"), Box{{}, carry.size}.range(),
                   RedoRoughCell<Real, Axes>{carry});
}

}  // namespace

Tracers::Tracers(const Config& config, const Domain& domain, const SweepFrame& frame, HaloOptions halo,
                 Timers& timers)
    : domain_(domain),
      inlets_(config.hydro.inlets),
      frame_(frame),
      timers_(timers),
      densities_(fieldOf(config, domain, static_cast<int>(config.tracers.size()))),
      spare_(fieldOf(config, domain, densities_.components())),
      mass_fluxes_(fieldOf(config, domain, 3)),
      density_halo_(domain, planScalarHalo(domain, 1, config.hydro.precision, halo.self_messages), halo,
                    timers, domain.queue),
      tracer_halo_(
          domain, planScalarHalo(domain, densities_.components(), config.hydro.precision, halo.self_messages),
          halo, timers, domain.queue),
      flux_halo_(domain, planFluxHalo(domain, frame, config.hydro.precision, halo.self_messages), halo,
                 timers, domain.queue),
      ends_(followedEnds(domain, frame, density_halo_.plan(), inlets_.empty(), false)),
      flux_ends_(followedEnds(domain, frame, density_halo_.plan(), inlets_.empty(), true)),
      tally_(domain.queue, 1) {}

void Tracers::advance(const GasStep& step) {
  withNumberType(densities_.precision(), [&]<class Real>(Real) { advanceIn<Real>(step); });
}

template <class Real>
void Tracers::advanceIn(const GasStep& step) {
  Real* const before = step.before.component<Real>(kDensity);
  Real* const after = step.after.component<Real>(kDensity);
  flux_halo_.exchange(mass_fluxes_.buffer().data());
  const int substeps = agreeOnSubsteps(carry(step, 1, before, after));
  if (substeps == 1) return std::swap(densities_, spare_);

  // Some cell has passed on mass that entered it in this very step. So the step is taken again, in parts so
  // short that none does. The densities between those take the place of the old momenta.
  Real* start = before;
  for (int done = 1; done <= substeps; ++done) {
    Real* const end = done == substeps ? after : step.before.component<Real>(kMomentum + done % 2);
    if (done < substeps) {
      runtime::forEach(
          runtime::RunCommand(domain_.queue, "density part way"), domain_.block.range(),
          DensityPartWay<Real>{BlockView(domain_), before, after, Real(done) / Real(substeps), end});
    }
    carry(step, substeps, start, end);
    std::swap(densities_, spare_);
    start = end;
  }
}

template <class Real>
int Tracers::carry(const GasStep& step, int substeps, Real* old_density, const Real* new_density) const {
  // The gas's own ghost cells may be unfilled or marked.
  density_halo_.exchange(old_density);
  tracer_halo_.exchange(densities_.buffer().data());
  if (!inlets_.empty()) fillLocally(old_density, step.time);

  const BasicSweepFrame<Real> working = frame_.in<Real>(step.units);
  const Carry<Real> task{
      .layout = frame_,
      .size = frame_.size,
      .ends = ends_,
      .flux_ends = flux_ends_,
      .fluxes = {mass_fluxes_.component<Real>(0), mass_fluxes_.component<Real>(1),
                 mass_fluxes_.component<Real>(2)},
      .courant = working.signal_rate.inverse_spacing.times(working.duration(step.dt) / Real(substeps)),
      .to_working = static_cast<Real>(std::ldexp(1.0, -step.units.density)),
      .old_density = old_density,
      .new_density = new_density,
      .old_tracers = densities_.component<Real>(0),
      .new_tracers = spare_.component<Real>(0),
      .tracers = densities_.components(),
      .tracer_stride = domain_.layout.component_stride,
      .tally = tally_.data()};
  const auto tallyOf = [&](auto* launch) {
    const auto timer = timers_.time(Phase::Kernel);
    launch(domain_.queue, task);
    return tally_.toHost().front();
  };
  domain_.queue.zero(tally_.data(), sizeof(Tally));
  if (tallyOf(frame_.hasY() ? launchCarry<Real, true> : launchCarry<Real, false>).rough_cells == 0) return 1;

  if (inlets_.empty()) fillLocally(old_density, step.time);  // the redo reads ghost cells
  const Tally tally = tallyOf(frame_.hasY() ? redoRoughCells<Real, 3> : redoRoughCells<Real, 2>);
  int most = kMostSubsteps;
  while (most > 1 && tally.wishes[most] == 0) --most;
  return most;
}

template <class Real>
void Tracers::fillLocally(Real* density, double time) const {
  flux_halo_.fillLocally(mass_fluxes_);
  density_halo_.fillLocally(density);
  tracer_halo_.fillLocally(densities_);
  const auto timer = timers_.time(Phase::Kernel);
  for (const Inlet& inlet : inlets_) {
    if (!domain_.mesh.touches(domain_.block, axisOf(inlet.face), sideOf(inlet.face))) continue;
    runtime::forEach(
        runtime::RunCommand(domain_.queue, "paint inlet's tracers"),
        ghostsPast(domain_.layout, inlet.face).range(),
        PaintInletFractions<Real>{nozzleOf(domain_, inlet, time), inlet.region.fractions,
                                  densities_.components(), density, densities_.component<Real>(0)});
  }
}

int Tracers::agreeOnSubsteps(int mine) const {
  const auto timer = timers_.time(Phase::AllReduce);
  return runtime::allReduce<runtime::ReduceFunctorMax<int>>(domain_.ranks, mine);
}

}  // namespace brisant
