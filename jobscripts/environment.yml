# Everything that Brisant needs, without root:
#
#   conda env create -f jobscripts/environment.yml && conda activate brisant
#
# For the GPU back end, have nvcc on the PATH too.
name: brisant
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - git
  - openmpi 5.*
  - hdf5 >=1.14 mpi_openmpi_*
  - cli11
  - fmt
  - libhwy
  - nlohmann_json
  - tomlplusplus
  # For the tests.
  - gtest
  - gmock
  - mpfr
  - pytest
  - h5py
  - matplotlib-base
