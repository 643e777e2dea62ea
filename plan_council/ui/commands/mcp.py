"""`council mcp`: serves reviews over stdio."""

import argparse

from plan_council.core.errors import needs_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--personas", metavar="FILE", help="the config file (default: your personas.yaml, else the bundled one)"
    )


def main(args: argparse.Namespace) -> int:
    with needs_extra("mcp", "The MCP server"):
        from plan_council.ui.mcp_server import create_server

    create_server(args.personas).run("stdio")
    return 0
