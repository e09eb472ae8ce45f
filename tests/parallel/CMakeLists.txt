find_package(PkgConfig QUIET)
library_program(ranks_mpich ranks.c mpich)
library_program(ranks_openmpi ranks.c ompi-c)
