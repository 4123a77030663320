# Adds .cu files to a target. Where CUDA is not enabled they compile as C++, for the CPU back end.
function(brisant_kernel_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
