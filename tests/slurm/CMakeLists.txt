brisant_add_pytest(slurm jobs ${CMAKE_CURRENT_SOURCE_DIR}/with-slurm.sh)
