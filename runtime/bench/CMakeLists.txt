# For `brisant bench`. It is not part of the installed library.
add_library(brisant_runtime_bench STATIC)
brisant_kernel_sources(brisant_runtime_bench bench.cu peers.cu)
target_link_libraries(brisant_runtime_bench PUBLIC brisant::runtime PRIVATE brisant_options)
