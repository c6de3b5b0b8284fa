"""The `voicescreen-train` command. Each subcommand imports what it needs, to start quickly."""

import typer

from voicescreen_training.commands.audit import audit
from voicescreen_training.commands.fit import fit

app = typer.Typer(
    help="Fit screening models, and audit tables for leakage.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(fit)
app.command()(audit)
