cmake_minimum_required(VERSION 3.25)
project(stencil LANGUAGES CXX)

option(STENCIL_CUDA "Compile the kernel for the GPU as well as the CPU" OFF)
set(STENCIL_BRISANT_URL "" CACHE STRING "A git URL to fetch Brisant from, instead of finding it installed")

if(STENCIL_CUDA)
  enable_language(CUDA)
endif()

if(STENCIL_BRISANT_URL)
  include(FetchContent)
  FetchContent_Declare(brisant GIT_REPOSITORY ${STENCIL_BRISANT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(brisant)
else()
  find_package(brisant 1.0 REQUIRED)
endif()

add_executable(stencil)
brisant_kernel_sources(stencil stencil.cu)
target_link_libraries(stencil PRIVATE brisant::runtime)
