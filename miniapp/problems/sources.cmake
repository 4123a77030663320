target_sources(brisant_miniapp PRIVATE
  problems/initial_state.cpp
  problems/regions.cpp
  simulation/reference.cpp)
brisant_kernel_sources(brisant_miniapp
  problems/paint.cu)
