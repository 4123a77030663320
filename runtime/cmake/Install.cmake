# The library, its headers, and the package that find_package(brisant) reads.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/brisant)

install(TARGETS brisant_runtime EXPORT brisantTargets)
install(EXPORT brisantTargets NAMESPACE brisant:: DESTINATION ${package_dir})
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/brisant
  FILES_MATCHING PATTERN *.hpp PATTERN bench EXCLUDE PATTERN cmake EXCLUDE)

configure_file(cmake/brisantConfig.cmake.in brisantConfig.cmake @ONLY)
write_basic_package_version_file(brisantConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  cmake/KernelSources.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/brisantConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/brisantConfigVersion.cmake
  DESTINATION ${package_dir})
