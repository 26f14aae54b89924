! Calls MPI_Alltoall and MPI_Alltoallv through both of Fortran's interfaces, each on a communicator
! of a different size, and stops with an error if a block is wrong.
module blocks
    implicit none
    integer, parameter :: words = 4096
contains
    function from_all(rank, ranks, sent) result(values)
        integer, intent(in) :: rank, ranks
        logical, intent(in) :: sent
        integer :: values(words, ranks), peer
        do peer = 0, ranks - 1
            values(:, peer + 1) = merge(100 * rank + peer, 100 * peer + rank, sent)
        end do
    end function
end module

subroutine old_interface(rank)
    use mpi
    use blocks
    implicit none
    integer :: rank, comm, status, i, got(words, 8)
    got = from_all(rank, 8, .true.)
    call MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, got, words, MPI_INTEGER, MPI_COMM_WORLD, status)
    if (status /= MPI_SUCCESS .or. any(got /= from_all(rank, 8, .false.))) error stop 1
    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, rank < 7), rank, comm, status)
    if (rank >= 7) return
    call MPI_Alltoallv(from_all(rank, 7, .true.), [(words, i = 0, 6)], [(i * words, i = 0, 6)], MPI_INTEGER, &
                       got, [(words, i = 0, 6)], [(i * words, i = 0, 6)], MPI_INTEGER, comm, status)
    if (status /= MPI_SUCCESS .or. any(got(:, :7) /= from_all(rank, 7, .false.))) error stop 2
end subroutine

program user
    use mpi_f08
    use blocks
    implicit none
    integer :: rank, i, got(words, 6)
    type(MPI_Comm) :: comm
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call old_interface(rank)
    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, rank < 6), rank, comm)
    if (rank < 6) then
        call MPI_Alltoall(from_all(rank, 6, .true.), words, MPI_INTEGER, got, words, MPI_INTEGER, comm)
        if (any(got /= from_all(rank, 6, .false.))) error stop 3
    end if
    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, rank < 5), rank, comm)
    if (rank < 5) then
        got(:, :5) = from_all(rank, 5, .true.)
        call MPI_Alltoallv(MPI_IN_PLACE, [0], [0], MPI_DATATYPE_NULL, &
                           got, [(words, i = 0, 4)], [(i * words, i = 0, 4)], MPI_INTEGER, comm)
        if (any(got(:, :5) /= from_all(rank, 5, .false.))) error stop 4
    end if
    call MPI_Finalize()
end program
