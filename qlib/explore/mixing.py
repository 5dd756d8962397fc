"""Panels on the Mixture Model: fitting it (lesson 03), and what its leftover area reveals (lesson 09)."""

from matplotlib.axes import Axes

from qlib.data.corpora import Task
from qlib.experiments.sampling import Batch, Scores
from qlib.experiments.shift import LOOK_ALIKES, changed_batch
from qlib.explore.common import training_panel
from qlib.panel.controls import choice, share, slider, switch
from qlib.panel.panel import Panel
from qlib.plots import counting as plots
from qlib.plots.labels import label
from qlib.plots.marks import Scale, dots, frame, line, percent, ranking, rule
from qlib.plots.style import GREEN, INK
from qlib.quantify import METHODS, ks_distance, mixture_model, pp_area
from qlib.quantify.mixture import area_by_chance, mix


def mixture(task: str | Task = "acq") -> Panel:
    """Fit the mixture by hand, then reveal MM's answer."""

    def draw(
        cdfs: Axes,
        pp: Axes,
        search: Axes,
        scores: Scores,
        batch: Batch,
        guess: float,
        reveal: bool,
        ks: bool,
        clip: bool,
    ) -> str:
        name, distance, top = ("KS gap", ks_distance, 1) if ks else ("PP-Area", pp_area, 0.5)
        arrays = batch.scores, scores.positives, scores.negatives
        fit = mixture_model(*arrays, distance=distance, clip=clip)
        if fit.fell_back:
            raise ValueError("There is no mixture to fit. Raise P and N, or take a new sample.")
        guessed = mix(guess, fit.positive_cdf, fit.negative_cdf)
        misfit = float(distance(guessed, fit.batch_cdf))
        plots.cdfs(cdfs, fit.fitted, scores.positives, scores.negatives, guess)
        plots.pp_plot(pp, guessed, fit.batch_cdf, largest_gap=ks)
        frame(search, "The search", percent("share in the mixture"), Scale(name, 0, top))
        dots(search, guess, misfit, INK, clip_on=False)
        label(search, guess, misfit + top / 12, "you", INK, "center bottom")
        said = f"Mixing in {guess:.1%} positives leaves a {name} of {misfit:.3f}."
        if not reveal:
            return f"{said} Make it as small as you can, then reveal."
        line(search, fit.shares, fit.distances, GREEN)
        dots(search, fit.share, fit.distance, GREEN, "^", 11, clip_on=False)
        label(search, fit.share, fit.distance + top / 6, "best", GREEN, "center bottom")
        said += f" The best share is {fit.share:.1%} ({fit.distance:.3f})."
        if fit.above or fit.below:
            above, below = (round(part * len(batch.scores)) for part in (fit.above, fit.below))
            said += f" Clipping sets aside {above} as sure positives and {below} as sure negatives."
        return f"{said} MM says {fit.prevalence:.1%}; the truth is {batch.prevalence:.1%}."

    guess, reveal = slider("Your guess", 0.2, 0, 1, 0.005, ".1%"), switch("Reveal MM")
    switches = {"ks": switch("KS"), "clip": switch("Clipping", True)}
    panel = training_panel(
        "mixture", draw, task, (100, 500, 0.64), (1.4, 1, 0.9), guess=guess, reveal=reveal, **switches
    )
    truth = panel.controls["prevalence"]
    truth.readout = False  # it would give the answer away
    reveal.observe(lambda change: truth.set_trait("readout", change.new), "value")
    return panel


def changed_negatives() -> Panel:
    """Swap the negatives for look-alikes: every method drifts, and MM's leftover area raises the alarm."""

    def draw(estimates: Axes, pp: Axes, alarm: Axes, topic: str, changed: float, prevalence: float) -> str:
        scores, batch = changed_batch(topic, prevalence, changed)
        fits = {
            m: METHODS[m](batch.scores, scores.positives, scores.negatives)
            for m in ("CC", "AC", "EM", "MM", "MS", "NS")
        }
        fit, shares = fits["MM"], {method: found.prevalence for method, found in fits.items()}
        limit = area_by_chance(fit.share, len(batch.scores), len(scores.positives), len(scores.negatives))
        ranking(estimates, "Estimates", percent("prevalence"), shares, "{:.0%}", rows=7)
        rule(estimates, batch.prevalence, colour=INK)
        label(estimates, batch.prevalence, 6, "truth", INK, "left center")
        plots.pp_plot(pp, fit.mixture_cdf, fit.batch_cdf)
        frame(alarm, "Alarm", Scale("", -1, 1, ticks=()), Scale("leftover PP-Area", 0, 0.15, ticks=(0, 0.1)))
        line(alarm, [-0.5, -0.5], [0, fit.distance], GREEN, 18, solid_capstyle="butt")
        rule(alarm, y=limit, colour=INK)
        label(alarm, 1, limit, "chance", INK, "right bottom")
        verdict = (
            "more than chance explains: distrust them all"
            if fit.distance > limit
            else "within chance: no alarm"
        )
        return (
            f"The truth is {batch.prevalence:.0%}, and the estimates run from {min(shares.values()):.0%} to "
            f"{max(shares.values()):.0%}. MM's best mixture leaves an area of {fit.distance:.3f}, "
            f"which is {verdict}."
        )

    return Panel(
        "changed-negatives",
        draw,
        (1.2, 1, 0.5),
        changed=share("Look-alikes", 0, step=0.05),
        prevalence=share("Test prevalence", 0.2, step=0.05),
        topic=choice("Task", "grain", list(LOOK_ALIKES)),
    )
