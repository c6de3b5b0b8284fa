"""`voicescreen-train` in this process, which has loaded its libraries already.

The walkthrough and the rebuilt models start each command as a process of its own.
"""

from contextlib import chdir

from typer.testing import CliRunner

from voicescreen_training.commands import app


def run_train(*arguments, cwd="."):
    with chdir(cwd):
        # The command sets this for its children. Naming it here has it put back afterwards.
        return CliRunner().invoke(
            app, [*map(str, arguments)], env={"PYTHONSAFEPATH": None}, catch_exceptions=False
        )
