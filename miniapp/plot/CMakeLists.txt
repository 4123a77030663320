# brisant-plot starts with the Python found here, since the first on the PATH often lacks the packages.
function(brisant_can_plot result python)
  execute_process(COMMAND ${python} -B -c "import h5py, matplotlib, tomllib"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(BRISANT_PLOT_PYTHON python3 VALIDATOR brisant_can_plot DOC "The Python that runs brisant-plot")

file(READ brisant_plot.py script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS brisant_plot.py)
if(BRISANT_PLOT_PYTHON)
  string(REPLACE "#!/usr/bin/env python3" "#!${BRISANT_PLOT_PYTHON}" script "${script}")
endif()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bin/brisant-plot CONTENT "${script}"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/brisant-plot TYPE BIN)
