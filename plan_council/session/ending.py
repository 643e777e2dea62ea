"""How a session ends: its result goes into the journal, and the reports are derived from that."""

from pathlib import Path

from plan_council.config.private_files import write_private
from plan_council.core.errors import UsageError
from plan_council.core.events import Event
from plan_council.core.results.base import Record, Result
from plan_council.session.journal import Journal
from plan_council.session.report import as_json, as_markdown, further_files, load_result
from plan_council.session.store import Session, last_ending, session_named


def finish(session: Session, journal: Journal, result: Result, saved: Record | None) -> None:
    """A report that cannot be written becomes a warning: the result must still reach the user."""
    data = {
        "result": result.model_dump(mode="json"),
        "state": saved and saved.model_dump(mode="json"),
        "outcome": result.outcome,
        "unfinished": result.unfinished,
    }
    journal.append(Event("finished", data=data))
    try:
        if journal.write_error:
            raise journal.write_error
        write_reports(session, result)
    except OSError as error:
        result.report = None
        result.warnings.append(f"The session was not saved ({error.strerror}): make room, then run `council resume`.")


def write_reports(session: Session, result: Result) -> None:
    result.report = str(session.folder / "report.md")
    files = {"report.md": as_markdown(result), "result.json": as_json(result), **further_files(result)}
    for name, text in files.items():
        write_private(session.folder / name, text.encode())


def stored_result(session: Session) -> Result:
    if (ending := last_ending(session.events())) is None:
        advice = "wait for it" if session.running else f"run `council resume {session.id}`"
        raise UsageError(f"Session {session.id} has no result yet: {advice}.")
    result = load_result(ending.data["result"])
    result.report = str(session.folder / "report.md")
    if not Path(result.report).exists():
        write_reports(session, result)
    return result


def export(result: Result, folder: Path) -> None:
    """--output-dir: the reports again, named after the session."""
    files = {f"{result.session}.md": as_markdown(result), f"{result.session}.json": as_json(result)}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        (folder / f"{result.session}.html").write_bytes(html_report(result))
    except OSError as error:
        result.warnings.append(f"The reports were not written to {folder} ({error.strerror}).")
    except UsageError as error:  # The plan is in the journal, which may have been deleted.
        result.warnings.append(f"The HTML report was not written. {error}")


def html_report(result: Result) -> bytes:
    """The report beside its plan, as one self-contained file."""
    from plan_council.session.report.html import as_html

    return as_html(result, session_named(result.session).events()).encode()


def write_html(result: Result) -> Path:
    """--open: writes report.html into the session, and says where."""
    path = session_named(result.session).folder / "report.html"
    try:
        write_private(path, html_report(result))
    except OSError as error:
        raise UsageError(
            f"Cannot write {path} ({error.strerror}): make room, then run `council show --open`."
        ) from error
    return path
