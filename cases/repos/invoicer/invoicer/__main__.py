import argparse
import sys
import time
from contextlib import closing
from pathlib import Path
from wsgiref.simple_server import make_server

from . import api, auth, bank, config, db, jobs, web


def parser():
    root = argparse.ArgumentParser(prog="invoicer")
    commands = root.add_subparsers(dest="command", required=True)
    commands.add_parser("serve").add_argument("--port", type=int, default=8000)
    commands.add_parser("job").add_argument("name", choices=jobs.JOBS)
    commands.add_parser("add-org").add_argument("name")
    statement = commands.add_parser("import-bank")
    statement.add_argument("org_id", type=int)
    statement.add_argument("file", type=Path)
    return root


def main():
    args = parser().parse_args()
    settings = config.load()
    with closing(db.connect(settings.database)) as conn:
        db.migrate(conn)
        if args.command == "serve":
            make_server("127.0.0.1", args.port, web.application(api.router, settings)).serve_forever()
        ctx = db.Context(conn, settings, int(time.time()))
        with conn:
            if args.command == "job":
                jobs.JOBS[args.name](ctx)
            elif args.command == "add-org":
                org_id = conn.execute("INSERT INTO orgs (name) VALUES (?)", (args.name,)).lastrowid
                sys.stdout.write(auth.create_key(ctx, org_id, "admin") + "\n")
            elif args.command == "import-bank":
                for reference in bank.import_statement(ctx, args.org_id, args.file.read_text()):
                    sys.stdout.write(f"unmatched: {reference}\n")


if __name__ == "__main__":
    main()
