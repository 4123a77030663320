# The example is also built here, which is how its kernel meets nvcc and the GPU.
add_executable(stencil_example)
brisant_kernel_sources(stencil_example example/stencil.cu)
target_link_libraries(stencil_example PRIVATE brisant::runtime brisant_options)

list(APPEND BRISANT_TEST_ENVIRONMENT
  CMAKE_COMMAND=${CMAKE_COMMAND} CPACK_COMMAND=${CMAKE_CPACK_COMMAND} MPIEXEC=${MPIEXEC_EXECUTABLE})
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(same_tools -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DMPI_CXX_COMPILER=${MPI_CXX_COMPILER})
if(BRISANT_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  list(APPEND same_tools -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
endif()

brisant_add_test(package.example.gpu LABELS package gpu mpi
  COMMAND ${here}/example_test.sh $<TARGET_FILE:stencil_example> cuda)
brisant_add_test(package.find_package LABELS package cpu mpi
  COMMAND ${here}/find_package_test.sh ${PROJECT_BINARY_DIR} ${same_tools})
# Without nvcc and as a unity build, it takes a fraction of the time.
brisant_add_test(package.fetch_content LABELS package cpu mpi
  COMMAND ${here}/fetch_content_test.sh ${same_tools} -DBRISANT_CUDA=OFF -DCMAKE_UNITY_BUILD=ON)
if(BRISANT_MINIAPP AND PROJECT_IS_TOP_LEVEL)
  brisant_add_test(package.tarball LABELS package cpu COMMAND ${here}/tarball_test.sh ${PROJECT_BINARY_DIR})
endif()
