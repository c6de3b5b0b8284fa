"""The `voicescreen-train` command. Each subcommand imports what it needs, to start quickly."""

import typer

from voicescreen_training.commands.adapt import adapt
from voicescreen_training.commands.audit import audit
from voicescreen_training.commands.fit import fit
from voicescreen_training.commands.validate import validate

app = typer.Typer(
    help="Fit, validate and adapt screening models, and audit tables for leakage.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (fit, validate, adapt, audit):
    app.command()(command)
