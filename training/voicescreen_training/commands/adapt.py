"""`voicescreen-train adapt`."""

from typer import Context

from voicescreen import load
from voicescreen.common.files import protect_inputs
from voicescreen.common.terminal import reporting_errors, tell
from voicescreen.errors import InputError
from voicescreen.model_folders import find_folder, name_of
from voicescreen.results import DEFAULT_PREVALENCE
from voicescreen_training.commands import options, steps


@reporting_errors
def adapt(
    context: Context,
    model: options.Model,
    table: options.SiteCohort,
    speaker: options.Speaker,
    out: options.Out,
    label: options.SiteLabel = None,
    all_healthy: options.AllHealthy = False,
    language: options.Language = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    exclude: options.Exclude = None,
    covariates: options.Covariates = None,
    allow: options.Allow = None,
    drop_incomplete: options.DropIncomplete = False,
    sensitivity: options.Sensitivity = None,
    specificity: options.Specificity = None,
    prevalence: options.Prevalence = DEFAULT_PREVALENCE,
    credit: options.Credit = None,
    caveat: options.Caveat = None,
    notes: options.Notes = None,
    sheet: options.Sheet = None,
    names: options.Names = None,
    people: options.People = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Move a model to your site, with healthy volunteers alone or with patients too."""
    from voicescreen_training.adaptation import adapt_model
    from voicescreen_training.fitting.procedure import Recipe

    parent = load(model)
    protect_inputs([find_folder(model)], [out])
    added, cohort = steps.read_notes(notes), steps.read(table, context.params, parent)
    if cohort.patients and specificity:
        raise InputError(
            "With patients, --sensitivity sets the threshold. Leave --specificity out."
        )
    if sensitivity and not cohort.patients:
        raise InputError("Only patients can show where a --sensitivity lies. Use --specificity.")
    recipe = Recipe(
        sensitivity or parent.spec.target_sensitivity,
        seed=seed,
        specificity=specificity or Recipe.specificity,
    )
    site = adapt_model(parent, cohort, recipe, credit=credit, caveat=caveat)

    # Slow to import, so only after the checks.
    from voicescreen_training.reports.folder import adapted_files
    from voicescreen_training.reports.terminal import print_adaptation

    steps.write(out, adapted_files(site, name_of(out), added, prevalence), table, people, notes)
    print_adaptation(site)
    serve = f"--models {out}" + f" --audio-model {name_of(out)}" * (parent.why_not_audio is None)
    tell(f"Wrote {out}. Open its card.html, then run: voicescreen serve {serve}")
