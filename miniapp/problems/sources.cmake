target_sources(brisant_miniapp PRIVATE
  problems/built_in.cpp
  problems/error_norms.cpp
  problems/exact_riemann.cpp
  problems/exact_sedov.cpp
  problems/exact_solution.cpp
  problems/initial_state.cpp
  problems/regions.cpp
  simulation/reference.cpp)
brisant_kernel_sources(brisant_miniapp
  problems/paint.cu)
