set(HDF5_PREFER_PARALLEL TRUE)
find_package(HDF5 1.10 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "Brisant needs parallel HDF5, and ${HDF5_INCLUDE_DIRS} is serial. "
                      "Install libhdf5-openmpi-dev, or point HDF5_ROOT at a parallel build.")
endif()
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

execute_process(
  COMMAND git describe --always --dirty
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE BRISANT_COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
configure_file(support/build_stamp.hpp.in build_stamp.hpp @ONLY)

foreach(case accept_hydro accept_conduction benchmark conduction_benchmark)
  set(file ${PROJECT_SOURCE_DIR}/inputs/${case}.toml)
  file(READ ${file} ${case})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(acceptance/case_texts.hpp.in case_texts.hpp @ONLY)

add_subdirectory(${PROJECT_SOURCE_DIR}/runtime/bench runtime_bench)

# Everything but main, so that the tests can link it.
add_library(brisant_miniapp STATIC
  acceptance/cases.cpp
  acceptance/faults.cpp
  acceptance/trial.cpp
  cli/accept.cpp
  cli/bench.cpp
  cli/check.cpp
  cli/command_line.cpp
  cli/compare.cpp
  cli/ending.cpp
  cli/exact.cpp
  cli/info.cpp
  cli/progress_line.cpp
  cli/run.cpp
  cli/run_start.cpp
  cli/stop_watcher.cpp
  hydro/hydro.cpp
  hydro/sweep_frame.cpp
  hydro/tiling.cpp
  hydro/vector_stepper.cpp
  input/document.cpp
  input/load.cpp
  input/read_config.cpp
  input/resolve.cpp
  input/schema.cpp
  io/comparison.cpp
  io/digest.cpp
  io/durable_file.cpp
  io/hdf5.cpp
  io/history.cpp
  io/output_folder.cpp
  io/series.cpp
  io/snapshot_format.cpp
  io/snapshot_reader.cpp
  io/snapshot_writer.cpp
  io/user_arrays.cpp
  mesh/box.cpp
  mesh/halo_exchange.cpp
  mesh/halo_plan.cpp
  mesh/split.cpp
  simulation/outputs.cpp
  simulation/plan.cpp
  simulation/report.cpp
  simulation/restart.cpp
  simulation/simulation.cpp
  support/build_info.cpp
  support/together.cpp)
brisant_kernel_sources(brisant_miniapp
  conduction/conduction.cu
  hydro/survey.cu
  hydro/tiled_stepper.cu
  io/diagnostics.cu
  mesh/state_port.cu
  mesh/transfer_kernel.cu)
include(problems/sources.cmake)

# No cell passes through these, and their header libraries take half as long to compile this way.
get_target_property(plumbing brisant_miniapp SOURCES)
list(FILTER plumbing INCLUDE REGEX "^(acceptance|cli|input|simulation|support)/.*cpp$")
if(NOT CMAKE_UNITY_BUILD)
  set_source_files_properties(${plumbing} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Always optimised: a helper left out of line here could be linked into the portable code.
  target_sources(brisant_miniapp PRIVATE hydro/sweep_avx2.cpp hydro/sweep_avx512.cpp)
  set_source_files_properties(hydro/sweep_avx2.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=haswell;-maes")
  set_source_files_properties(hydro/sweep_avx512.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=skylake-avx512")
endif()

target_include_directories(brisant_miniapp PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(brisant_miniapp
  PUBLIC brisant::runtime brisant_options HDF5::HDF5 fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE brisant_runtime_bench CLI11::CLI11 hwy::hwy tomlplusplus::tomlplusplus)

add_executable(brisant cli/main.cpp)
target_link_libraries(brisant PRIVATE brisant_miniapp)
set_target_properties(brisant PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS brisant)

add_subdirectory(plot)
