"""Finds the bot that each student of a download has already, so that none gets a second."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from arena import system
from arena.players.entrants import from_registration
from arena.players.intake.archives import Unpacker
from arena.players.intake.arrange import arrange
from arena.players.intake.course_systems import Download, Upload, traces_in
from arena.players.intake.submissions import (
    NOT_ADDED,
    SUBMISSIONS_FOLDER,
    Naming,
    Submission,
    bot_names,
)
from arena.players.registry import Registration, check_free
from mill_common.decoding import misreadings
from mill_common.errors import ArenaError

_LOST = ""  # the source of a submission that the index no longer has


class Roll:
    def __init__(
        self,
        workspace: Path,
        known: Collection[Submission],
        registry: Mapping[str, Registration],
        replaces: bool,
        warn: Callable[[str], None],
    ) -> None:
        self.submissions = {one.bot: one for one in known}
        self._lost = {one.bot: one for one in _lost(workspace, known, registry)}
        self._registry = registry
        self._replaces = replaces
        self._warn = warn
        self._naming = Naming(workspace / SUBMISSIONS_FOLDER, known, () if replaces else registry)
        self._present: set[str] = set()  # the bots of the downloads so far

    def call(
        self, download: Download, scratch: Path, name: str | None
    ) -> list[tuple[Upload, Submission]]:
        """Each upload, with its student's submission so far. A typed `name` must be free."""
        uploads = download.uploads
        search = _Search(uploads, self.submissions | self._lost, Unpacker(scratch))
        search.run(self._present)
        counts = Counter(upload.student.casefold() for upload in uploads)
        found = []
        for at, upload in enumerate(uploads):
            before = search.found.get(at)
            if before is None:
                if name is not None:
                    check_free(name, self._registry, self._replaces)
                has_namesake = counts[upload.student.casefold()] > 1
                before = self._naming.first_submission(upload, has_namesake)
            elif self._lost.pop(before.bot, None) and before.digest not in search.digests(at):
                # Its files may be the teacher's own, so they are not replaced.
                before = replace(before, folder=self._naming.new_folder(before.bot))
            elif at in search.by_name_alone:
                self._warn(
                    f"{upload.student} has the number {upload.id} in place of {before.id}, as a "
                    "group does whose members change, and keeps its bot"
                )
            found.append((upload, self._note(upload, before)))
        if download.is_class:
            self._warn_of_doubles(download, has_new=len(search.found) < len(uploads))
        return found

    def _note(self, upload: Upload, before: Submission) -> Submission:
        self._present.add(before.bot)
        self.submissions[before.bot] = replace(
            before,
            student=upload.student,
            source=upload.source,
            id=upload.id,
            late=upload.late,
            people=upload.people,
            traces=upload.traces,
        )
        return self.submissions[before.bot]

    def _warn_of_doubles(self, download: Download, has_new: bool) -> None:
        """Names the bots that match no upload, though their students seem to have one."""
        traces = {download.name, *(trace for one in download.uploads for trace in one.traces)}
        is_revealed = all(
            one.source == "canvas" and not _is_anonymous(one) for one in download.uploads
        )
        for bot, one in (self.submissions | self._lost).items():
            is_unsure = one.source == _LOST or (is_revealed and _is_anonymous(one))
            is_double = traces.intersection(_traces(one)) or (has_new and is_unsure)
            if is_double and bot not in self._present and not one.removed:
                command = system.join_command(["arena", "bot", "remove", bot])
                self._warn(
                    f"{bot} matches no upload, and may be left over from an earlier download "
                    f"of this class. If so, take it out: {command}"
                )


class _Search:
    """Pairs uploads with submissions, by the surest signs first."""

    def __init__(
        self, uploads: list[Upload], known: Mapping[str, Submission], unpacker: Unpacker
    ) -> None:
        self.found: dict[int, Submission] = {}  # by the upload's place
        self.by_name_alone: set[int] = set()
        self._uploads = uploads
        self._free = dict(known)
        self._unpacker = unpacker
        self._digests: dict[int, tuple[str, str]] = {}

    def run(self, present: Collection[str]) -> None:
        """The `present` bots were in another download just now, so only an id can claim them."""
        uploads = self._uploads
        self._pair(lambda one: [_who(one)], lambda at: [_who(uploads[at])])
        others = {bot: self._free.pop(bot) for bot in present if bot in self._free}
        self._pair_canvas_groups()
        self._free |= others
        self._pair(_own_id, lambda at: _own_id(uploads[at]))
        self._free = {bot: one for bot, one in self._free.items() if bot not in present}
        self._pair(_traces, lambda at: uploads[at].traces)
        self._pair(_misread_name, lambda at: [(uploads[at].source, uploads[at].student)])
        self._pair(
            _lost_name, lambda at: islice(bot_names(uploads[at]), 1, 2 * bool(uploads[at].id))
        )
        self._pair(_lost_name, lambda at: islice(bot_names(uploads[at]), 1))
        self._pair(_files_alone, self.digests)

    def _pair_canvas_groups(self) -> None:
        """A group's number is that of one member, who may leave or join another group.

        If most of the class is missing, this is another section, and an equal name a namesake's.
        """
        uploads, earlier = self._uploads, set(self.found)
        names = {one.student for one in uploads if one.source == "canvas"}
        known = [
            one for one in (*self._free.values(), *self.found.values()) if one.source == "canvas"
        ]
        if 2 * sum(one.student in names for one in known) > len(known) or earlier:
            self._pair(
                lambda one: [one.student] * (one.source == "canvas"),
                lambda at: [uploads[at].student] * (uploads[at].source == "canvas"),
            )
        self.by_name_alone = {
            at
            for at in self.found.keys() - earlier
            if not set(uploads[at].traces).intersection(self.found[at].traces)
        }

    def _pair(
        self,
        signs_of_known: Callable[[Submission], Iterable[Hashable]],
        signs_of_upload: Callable[[int], Iterable[Hashable]],
    ) -> None:
        """Pairs those that share most signs. A bot that two uploads claim alike goes to neither."""
        holders = defaultdict(list)
        for bot, one in self._free.items():
            for sign in set(signs_of_known(one)):
                holders[sign].append(bot)
        waiting = [at for at in range(len(self._uploads)) if holders and at not in self.found]
        shared = Counter(
            (at, bot)
            for at in waiting
            for sign in dict.fromkeys(signs_of_upload(at))
            for bot in holders.get(sign, ())
        )
        claims = Counter((bot, count) for (_, bot), count in shared.items())
        for (at, bot), count in shared.most_common():
            if claims[bot, count] == 1 and at not in self.found and bot in self._free:
                self.found[at] = self._free.pop(bot)

    def digests(self, at: int) -> tuple[str, str]:
        """Of the upload's files as they were handed in, and as a bot's folder has them."""
        if at not in self._digests:
            with self._unpacker.one_submission():
                nobody = Submission(bot="", student="", source=_LOST)
                arranged = arrange(self._uploads[at], self._unpacker, (), nobody)
                self._digests[at] = arranged.digest, arranged.bundle.digest("")
        return self._digests[at]


def _who(one: Upload | Submission) -> tuple[str, str, str]:
    return one.source, one.id, one.student


def _own_id(one: Upload | Submission) -> list[tuple[str, str]]:
    return [(one.source, one.id)] if one.id else []


def _is_anonymous(one: Upload | Submission) -> bool:
    return one.source == "canvas" and one.student == f"anon_{one.id}"


def _traces(one: Submission) -> tuple[str, ...]:
    return traces_in(one.student) if one.source == "zip" else one.traces


def _misread_name(one: Submission) -> list[tuple[str, str]]:
    """A zip's code page is a guess, and earlier releases took Canvas's `team_1` for user 1."""
    if one.source == "canvas" and not one.traces:
        return [(one.source, f"{one.student}_{one.id}")]
    names = misreadings(one.student) if one.source == "zip" else ()
    return [(one.source, name) for name in names]


def _lost_name(one: Submission) -> list[str]:
    return [one.bot] if one.source == _LOST else []


def _files_alone(one: Submission) -> list[str]:
    return [one.digest] if one.source == _LOST or _is_anonymous(one) else []


def _lost(
    workspace: Path, known: Collection[Submission], registry: Mapping[str, Registration]
) -> Iterator[Submission]:
    """The registered bots that lie among the submissions, and that the index does not have."""
    folders = {NOT_ADDED, *(one.folder for one in known)}
    for name in sorted(registry.keys() - {one.bot for one in known}):
        home, folder, *_ = *PurePosixPath(registry[name].path).parts, "", ""
        is_own = folder not in folders and folder[:1] not in ("", ".")
        if home == SUBMISSIONS_FOLDER and is_own and not (workspace / home / folder).is_file():
            digest = "unknown"
            with suppress(ArenaError, OSError):
                whole = replace(registry[name], include=(f"{home}/{folder}",))
                digest = from_registration(whole, workspace).bundle.digest("")
            yield Submission(
                bot=name, student=name, source=_LOST, folder=folder, digest=digest, added=digest
            )
