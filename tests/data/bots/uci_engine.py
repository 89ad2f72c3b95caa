"""A stand-in with the habits of Sanmill's C++ release. It plays a removal whenever it can."""

import sys

from arena import Position

RULES = {
    "PiecesCount": "9",
    "HasDiagonalLines": "false",
    "BoardFullAction": "0",
    "MayMoveInPlacingPhase": "false",
    "MayFly": "true",
    "MayRemoveFromMillsAlways": "false",
    "MillFormationActionInPlacingPhase": "0",
    "RestrictRepeatedMillsFormation": "false",
}
VARIANTS = {
    "9 false 0 false true false 0 false": "morris",
    "9 false 0 false false false 0 false": "morris:flying=false",
    "10 false 0 true true false 0 false": "lasker-morris",
    "12 true 4 false true false 0 false": "twelve-mens-morris",
    "12 true 4 false true false 0 true": "morabaraba",
    "12 true 0 false false true 4 false": "cham-gonu",
    "9 false 0 false false false 4 false": "cheng-san-qi",
}
options = {"SkillLevel": "1", "MoveTime": "1", "ThreefoldRepetitionRule": "true", "Habit": "none"}
options |= {"EndgameNMoveRule": "100"}
options |= {} if "--fixed-rules" in sys.argv else RULES


def set_up(text):
    variant = VARIANTS[" ".join(options.get(name, usual) for name, usual in RULES.items())]
    start, _, moves = text.partition(" moves ")
    fen = start.removeprefix("fen ")
    position = Position.start(variant) if start == "startpos" else Position.parse(variant, fen)
    step = ""
    for token in moves.split():
        if "x" in token[1:]:
            break  # a joined removal silently cuts the list short
        if token.startswith("x"):
            position, step = position.play(step + token), ""
        elif token in map(str, position.legal_moves()):
            position = position.play(token)
        else:
            step = token
    return position, step


def best():
    if options["Habit"] == "begs" or (
        options["Habit"] == "claims" and options["ThreefoldRepetitionRule"] == "true"
    ):
        return "draw"
    if options["Habit"] == "stalls" and options["ThreefoldRepetitionRule"] == "true":
        return "none"
    if options["Habit"] == "tires" and position.quiet_turns >= 199:
        return "draw"
    moves = sorted(map(str, position.legal_moves()), key=lambda move: "x" not in move)
    if step:
        return next(move for move in moves if move.startswith(step + "x")).removeprefix(step)
    return moves[0].partition("x")[0]


def answer():
    print("MoveTime was", options["MoveTime"])
    print("EndgameNMoveRule was", options["EndgameNMoveRule"])
    print("Algorithm bestMove = a1\nthe bestmove z9 is being considered")
    print(f"info score {options['SkillLevel']} bestmove {best()}\nDepth: 3")


for line in sys.stdin:
    word, *rest = line.split()
    if word == "uci":
        print("id name stand-in")
        for name, value in options.items():
            print(f"option name {name} type string default {value}")
        print("uciok")
    elif word == "isready":
        print("readyok")
    elif word == "setoption":
        options[rest[1]] = rest[3]
    elif word == "position":
        position, step = set_up(" ".join(rest))
    elif word == ("stop" if options["Habit"] == "waits" else "go"):
        answer()
    sys.stdout.flush()
