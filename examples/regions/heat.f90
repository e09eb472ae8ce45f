! heat.f90: a rod cools, and is saved every ten steps.
!
!   gfortran PREFIX/include/iotide/iotide.f90 heat.f90 -liotide -o heat
program heat
  use iotide
  implicit none
  integer, parameter :: cells = 2**16
  double precision :: rod(cells)
  integer :: step, file

  call iotide_metadata("cells", cells)

  call iotide_phase_begin("setup")
  rod = 0
  rod(2:cells - 1) = 100
  call iotide_phase_end("setup")

  call iotide_loop_begin("steps")
  do step = 1, 50
    call iotide_iteration_begin(step)
    call iotide_region_begin("diffuse")
    rod(2:cells - 1) = 0.5d0*rod(2:cells - 1) + 0.25d0*(rod(1:cells - 2) + rod(3:cells))
    call iotide_region_end("diffuse")
    if (mod(step, 10) == 0) then
      call iotide_region_begin("checkpoint")
      open (newunit=file, file="rod.bin", access="stream", status="replace")
      write (file) rod
      close (file)
      call iotide_region_end("checkpoint")
    end if
  end do
  call iotide_loop_end("steps")
end program
