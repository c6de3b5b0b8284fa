"""`voicescreen-train validate`."""

from typer import Context

from voicescreen import load
from voicescreen.common.terminal import reporting_errors, tell
from voicescreen.errors import InputError
from voicescreen.model_file import FILE_NAME
from voicescreen.results import DEFAULT_PREVALENCE
from voicescreen_training.commands import options, steps


@reporting_errors
def validate(
    context: Context,
    model: options.Model,
    table: options.SiteCohort,
    speaker: options.Speaker,
    out: options.Out,
    label: options.SiteLabel = None,
    all_healthy: options.AllHealthy = False,
    min_sensitivity: options.Minimum = 0.8,
    min_specificity: options.Minimum = 0.4,
    language: options.Language = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    exclude: options.Exclude = None,
    covariates: options.Covariates = None,
    allow: options.Allow = None,
    drop_incomplete: options.DropIncomplete = False,
    prevalence: options.Prevalence = DEFAULT_PREVALENCE,
    sheet: options.Sheet = None,
    names: options.Names = None,
    people: options.People = None,
    jobs: options.Jobs = -1,
) -> None:
    """Say whether a finished model works on your cohort."""
    from voicescreen_training.reports.terminal import print_validation
    from voicescreen_training.reports.validation import PAGE, validation_files
    from voicescreen_training.validation.results import Minimums
    from voicescreen_training.validation.run import validate_model

    if (out / FILE_NAME).exists():
        raise InputError(
            f"{out} holds a model, whose own predictions and tables would be written over. "
            "Choose another folder for --out."
        )
    loaded = load(model)
    minimums = Minimums(sensitivity=min_sensitivity, specificity=min_specificity)
    validated = validate_model(loaded, steps.read(table, context.params, loaded), minimums)
    steps.write(out, validation_files(validated, prevalence), table, people)
    print_validation(validated)
    tell(f"Wrote {out}. Open its {PAGE}.")
