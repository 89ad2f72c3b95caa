cimport cython

from arena.players.turn cimport TurnReply, TurnRequest
from mill_engine.move cimport Codec, Move
from mill_engine.position cimport Position


@cython.final
cdef class Driver:
    cdef readonly object seat
    cdef object _control, _clock, _clock_before
    cdef double _move_time
    cdef Codec _codec
    cdef readonly double spent
    cdef readonly str move
    cdef readonly Position after

    cpdef double limit(self)

    @cython.locals(reply=TurnReply)
    cpdef TurnReply ask(self, Position position, list moves)


@cython.final
cdef class GameLoop:
    cdef Driver _white, _black
    cdef bint _timed
    cdef object _adjudicate
    cdef readonly Position position
    cdef readonly list moves
    cdef readonly dict notes
    cdef readonly int side

    @cython.locals(driver=Driver, reply=TurnReply)
    cpdef play(self, Position start, tuple opening, object seed)
