# Programs that use cuFile, libcurl and DAOS, and the stand-ins for what cannot run in a test.
find_package(PkgConfig QUIET)
library_program(lustre_stand_in lustre_stand_in.c fuse3)
