! iotide.f90: code regions and run metadata for Fortran 2003 and later. A module file suits only
! the compiler that made it, so compile this with your program, and link with -liotide.
! iotide/region.h says what each procedure does. Blanks at the end of a name are dropped.
module iotide
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: iotide_region_begin, iotide_region_end, iotide_phase_begin, iotide_phase_end
  public :: iotide_loop_begin, iotide_loop_end, iotide_iteration_begin, iotide_iteration_end
  public :: iotide_metadata

  integer(c_int), parameter :: plain = 0, loop = 1, phase = 2

  interface iotide_iteration_begin
    module procedure iteration_begin_32, iteration_begin_64
  end interface

  interface iotide_metadata
    module procedure set_text, set_logical, set_integer_32, set_integer_64, set_float, set_double
  end interface

  interface
    subroutine c_begin(kind, name, length) bind(c, name="iotide_region_begin_as")
      import :: c_int, c_char, c_size_t
      integer(c_int), value :: kind
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine

    subroutine c_end(kind, name, length) bind(c, name="iotide_region_end_as")
      import :: c_int, c_char, c_size_t
      integer(c_int), value :: kind
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine

    subroutine c_iteration_begin(number) bind(c, name="iotide_iteration_begin")
      import :: c_int64_t
      integer(c_int64_t), value :: number
    end subroutine

    subroutine iotide_iteration_end() bind(c, name="iotide_iteration_end")
    end subroutine

    subroutine c_typed(key, type, value) bind(c, name="iotide_metadata_typed")
      import :: c_char
      character(kind=c_char), intent(in) :: key(*), type(*), value(*)
    end subroutine

    subroutine c_integer(key, value) bind(c, name="iotide_metadata_int")
      import :: c_char, c_int64_t
      character(kind=c_char), intent(in) :: key(*)
      integer(c_int64_t), value :: value
    end subroutine

    subroutine c_real(key, value) bind(c, name="iotide_metadata_double")
      import :: c_char, c_double
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), value :: value
    end subroutine
  end interface

contains

  subroutine iotide_region_begin(name)
    character(*), intent(in) :: name
    call c_begin(plain, name, len_trim(name, c_size_t))
  end subroutine

  subroutine iotide_region_end(name)
    character(*), intent(in) :: name
    call c_end(plain, name, len_trim(name, c_size_t))
  end subroutine

  subroutine iotide_phase_begin(name)
    character(*), intent(in) :: name
    call c_begin(phase, name, len_trim(name, c_size_t))
  end subroutine

  subroutine iotide_phase_end(name)
    character(*), intent(in) :: name
    call c_end(phase, name, len_trim(name, c_size_t))
  end subroutine

  subroutine iotide_loop_begin(name)
    character(*), intent(in) :: name
    call c_begin(loop, name, len_trim(name, c_size_t))
  end subroutine

  subroutine iotide_loop_end(name)
    character(*), intent(in) :: name
    call c_end(loop, name, len_trim(name, c_size_t))
  end subroutine

  subroutine iteration_begin_32(number)
    integer(c_int32_t), intent(in) :: number
    call c_iteration_begin(int(number, c_int64_t))
  end subroutine

  subroutine iteration_begin_64(number)
    integer(c_int64_t), intent(in) :: number
    call c_iteration_begin(number)
  end subroutine

  subroutine set_text(key, value)
    character(*), intent(in) :: key, value
    call c_typed(trim(key)//c_null_char, "string"//c_null_char, trim(value)//c_null_char)
  end subroutine

  subroutine set_logical(key, value)
    character(*), intent(in) :: key
    logical, intent(in) :: value
    call c_typed(trim(key)//c_null_char, "bool"//c_null_char, &
                 trim(merge("true ", "false", value))//c_null_char)
  end subroutine

  subroutine set_integer_32(key, value)
    character(*), intent(in) :: key
    integer(c_int32_t), intent(in) :: value
    call c_integer(trim(key)//c_null_char, int(value, c_int64_t))
  end subroutine

  subroutine set_integer_64(key, value)
    character(*), intent(in) :: key
    integer(c_int64_t), intent(in) :: value
    call c_integer(trim(key)//c_null_char, value)
  end subroutine

  subroutine set_float(key, value)
    character(*), intent(in) :: key
    real(c_float), intent(in) :: value
    call c_real(trim(key)//c_null_char, real(value, c_double))
  end subroutine

  subroutine set_double(key, value)
    character(*), intent(in) :: key
    real(c_double), intent(in) :: value
    call c_real(trim(key)//c_null_char, value)
  end subroutine

end module
