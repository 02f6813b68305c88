"""What happened at each moment of the walk, in plain words, from its numbers."""

from typing import NamedTuple

import numpy as np

from goodgame.engine.analysis.layers import layer_name
from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.settings import Settings
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk.slide import Slide
from goodgame.ui.widgets.lettering import amount, capitalised, equals, figure, fine, percent

NOTHING_TO_LEARN = 0.01
"""A loss below this leaves a step that is too small to see."""


class Caption(NamedTuple):
    title: str
    text: str


def caption_of(slide: Slide) -> Caption:
    (phase, layer, is_aside), step = slide.moment, slide.step
    if slide.sample.is_blank:
        return Caption("Nothing to learn from yet", "Draw in the grid, or choose a sample under Browse.")
    if phase is Phase.FORWARD:
        return _sums(slide) if layer == slide.last else _hidden(slide, layer)
    if phase is Phase.OUTPUT:
        return _exponentials(slide) if is_aside else _outputs(slide)
    if step is None:
        if slide.network.task.has_classes:
            return Caption("What is the right answer?", "Learning needs it. Click its tile, on the right of the stage.")
        return Caption("What is the right answer?", "These values have none. Choose a row of the table under Browse.")
    if phase is Phase.BACKWARD:
        return _output_errors(slide, step) if layer == slide.last else _blame(slide, step, layer)
    if phase is Phase.UPDATE:
        return _pictures(slide, step) if is_aside else _update(slide, step)
    return _loss(slide, step) if phase is Phase.LOSS else _again(slide, step)


def what_train_adds(settings: Settings, samples: int) -> str:
    if settings.optimizer == "classic":
        return "This is plain gradient descent. Train uses the classic rule, which updates only after a mistake."
    batch = min(settings.batch_size, samples)
    additions = {
        f"averages the gradients of {batch:,} samples": batch > 1,
        "sizes each weight's step by Adam": settings.optimizer == "adam",
        "carries momentum from step to step": settings.optimizer == "sgd" and settings.momentum,
        "lowers its rate as the run goes on": settings.schedule != "constant",
        "drops neurons at random": settings.dropout,
        "warps the pictures": settings.warp,
        "smooths the labels": settings.smoothing,
        "skips easy samples": settings.skip_within,
        "centres the gradient": settings.centring,
        "clips long gradients": settings.clip,
        "shrinks the weights": settings.weight_decay,
    }
    used = [text for text, is_on in additions.items() if is_on]
    listed = " and ".join(filter(None, [", ".join(used[:-1]), *used[-1:]]))
    return f"This is plain gradient descent on one sample. Train {f'also {listed}' if used else 'does just the same'}."


def output_text(slide: Slide, value: float) -> str:
    return percent(value) if slide.network.task.has_right_answers else amount(value)


def before_and_after(slide: Slide, step: OneStep, index: int) -> tuple[str, str]:
    """One output before the step and after it, with more digits if the usual ones would hide the change."""
    old, new = float(step.before[index]), float(step.after[index])
    texts = [(output_text(slide, old), output_text(slide, new))]
    if slide.network.task.has_right_answers:
        texts += [(f"{old:.{digits}%}", f"{new:.{digits}%}") for digits in (1, 2, 3)]
    return next((pair for pair in texts if pair[0] != pair[1]), texts[0])


def _hidden(slide: Slide, layer: int) -> Caption:
    each, index, size = slide.passes.layers[layer - 1], slide.subject[1], slide.network.sizes[layer]
    name, activation = capitalised(slide.unit_name(layer, index)), each.activation.label
    total, output = (float(values.reshape(size, -1)[index].max()) for values in (each.sums, each.outputs))
    passed = f"{activation} passes that on " + ("unchanged" if output == total else f"as {figure(output)}")
    if layer <= slide.network.layout.convolutions:
        pooling = " Pooling then shrinks each map." * (each.layer.outgoing != slide.passes.layers[layer].layer.incoming)
        return Caption(
            "Filters look for their patterns",
            f"At every spot, each filter multiplies a patch of {each.layer.fan_in:,} values by its weights and adds "
            f"them up. {name} finds the best match: a sum of {figure(total)}. {passed}.{pooling}",
        )
    quiet = int(np.count_nonzero(each.outputs == 0))
    rest = f" {quiet:,} of the {size:,} have no sum above zero, so they stay quiet." * bool(quiet)
    return Caption(
        f"{layer_name(slide.network, layer)} weighs {'the input' if layer == 1 else 'what it is handed'}",
        f"Each neuron multiplies its {each.layer.fan_in:,} inputs by its own weights and adds them up. {name} has the "
        f"largest sum, {figure(total)}. {passed}.{rest}",
    )


def _sums(slide: Slide) -> Caption:
    name, highest = capitalised(slide.unit_name(*slide.subject[:2])), figure(float(slide.sums.max()))
    found = f"{name} has the largest sum, {highest}" if len(slide.sums) > 1 else f"Here the sum is {highest}"
    return Caption(
        "The outputs add up the evidence",
        f"An output weighs its inputs just as a neuron does. {found}. A sum can be any number, so it is no answer yet.",
    )


def _exponentials(slide: Slide) -> Caption:
    highest, lowest = int(slide.sums.argmax()), int(slide.sums.argmin())
    large, small = (f"{figure(slide.sums[at])} becomes {figure(slide.exponentials[at])}" for at in (highest, lowest))
    return Caption(
        "Softmax makes every sum positive",
        f"It raises e = 2.718 to the power of each sum, which also widens the leader's lead: {large}, and {small}. "
        f"Together they make {figure(slide.exponentials.sum())}.",
    )


def _outputs(slide: Slide) -> Caption:
    network, index = slide.network, slide.subject[1]
    name, total = slide.unit_name(slide.last, index), figure(slide.sums[index])
    output = output_text(slide, float(slide.outputs[index]))
    if network.output == "softmax":
        return Caption(
            "Each output gets its share",
            f"Each exponential is divided by their total, so the shares add up to 100%. The largest is that of {name}: "
            f"{figure(slide.exponentials[index])} ÷ {figure(slide.exponentials.sum())} {equals(output)}. "
            "That is the answer.",
        )
    if network.output == "sigmoid":
        return Caption(
            "The sigmoid squeezes the sum",
            f"It turns any sum into a number between 0 and 1. For {name}, 1 ÷ (1 + e^−sum) makes {output} of {total}.",
        )
    units = network.units
    scaled = "the sum itself" if units is None else f"{amount(units[0, index])} + {total} × {amount(units[1, index])}"
    return Caption("The sum becomes a prediction", f"In the table's own units, {name} is {scaled}, which is {output}.")


def _loss(slide: Slide, step: OneStep) -> Caption:
    network, wanted, answer = slide.network, slide.wanted, int(slide.outputs.argmax())
    output, target = (output_text(slide, float(each[wanted])) for each in (step.before, step.targets))
    if network.task.has_classes:
        said = f"The network said {network.classes[answer]} ({percent(float(step.before[answer]))})"
        text = (
            f"{said}, which is right." if answer == wanted else f"{said}, but the answer is {network.classes[wanted]}."
        )
    else:
        text = f"For {slide.unit_name(slide.last, wanted)} the network said {output}, and {target} is wanted."
    if network.output != "softmax":
        units = ", counted in the column's standard deviations" * (network.units is not None)
        miss = "sum of the squared misses" if len(step.before) > 1 else "square of the miss"
        text += f" The loss is half the {miss}{units}: {figure(step.loss)}."
    else:
        share = figure(step.before[wanted]).replace("≈0", "of that")
        text += f" The right answer got {output}, so the loss is −ln {share} {equals(figure(step.loss))}."
    if step.loss < NOTHING_TO_LEARN:
        return Caption("Hardly wrong at all", f"{text} There is little to learn here; a mistake teaches more.")
    return Caption("How wrong was it?", f"{text} Learning means making this one number smaller.")


def _output_errors(slide: Slide, step: OneStep) -> Caption:
    errors = step.errors[-1]
    rule = {"softmax": "", "sigmoid": ", times the sigmoid's slope"}.get(slide.network.output, ", scaled like the loss")
    most = " most" * (len(errors) > 2)
    moves = [
        f" {capitalised(slide.unit_name(slide.last, at))} should {way}{most} ({figure(errors[at], True)})."
        for at, way, sign in ((int(errors.argmin()), "rise", -1), (int(errors.argmax()), "fall", 1))
        if errors[at] * sign > 0
    ]
    return Caption(
        "Which way should each output move?",
        f"An output's error is what it said minus what was wanted{rule}. It tells how the loss would change if that "
        f"output's sum rose.{''.join(moves)}",
    )


def _blame(slide: Slide, step: OneStep, layer: int) -> Caption:
    index, size, errors = slide.subject[1], slide.network.sizes[layer], step.errors[layer - 1]
    source = "The outputs' errors" if layer + 1 == slide.last else f"The errors of hidden {layer + 1}"
    text, name = f"{source} travel back along the same weights.", capitalised(slide.unit_name(layer, index))
    if not errors.any():
        return Caption(
            "No error gets through", f"{text} None reaches a neuron that fired, so this layer learns nothing."
        )
    if layer <= slide.network.layout.convolutions:
        return Caption(
            "Which spots are to blame?",
            f"{text} Each spot of each map gets an error of its own, which says if it should have fired more or less. "
            f"{name} has the largest, {figure(errors.item(np.abs(errors).argmax()), True)}.",
        )
    text += f" {name} gets the largest share, {figure(errors[index], True)}"
    text += f": it should have fired {'less' if errors[index] > 0 else 'more'}."
    slopes = step.slopes(layer)
    if flat := int(np.count_nonzero(slopes == 0)):
        text += (
            f" A neuron that did not fire gets no error, so {flat:,} of the {size:,} learn nothing from this sample."
        )
    elif slopes.max() < 0.5:
        steepest = figure(float(slopes.max()))
        text += f" The activation's slope is {steepest} at most here, so the errors fade on their way back."
    return Caption("Who is to blame?", text)


def _update(slide: Slide, step: OneStep) -> Caption:
    (layer, index, row), changed = slide.subject, sum(map(np.count_nonzero, step.changes))
    text = f"A weight's gradient is its input times its neuron's error, and it moves by −{step.learning_rate:g} × that."
    if not changed:
        return Caption("No weight moves", f"{text} Here every weight is frozen, or has no input or no error.")
    old, new = (float(each.weights[layer - 1][row, index]) for each in (step.network, step.updated))
    where = slide.unit_name(layer, index) + f" of hidden {layer}" * (layer < slide.last)
    return Caption(
        "Every weight takes a small step",
        f"{text} {changed:,} of the {sum(each.size for each in step.changes):,} weights change. The largest change is "
        f"to one that leads into {where}: from {fine(old)} to {fine(new)}.",
    )


def _pictures(slide: Slide, step: OneStep) -> Caption:
    index = slide.subject[1]
    name, title = slide.unit_name(1, index), "The first layer's change, as pictures"
    if not step.changes[0].any():
        return Caption(title, "No weight of the first layer changes in this step.")
    if slide.network.layout.convolutions:
        return Caption(
            title,
            "A filter uses the same weights at every spot, so it adds up the patches where it should have fired "
            f"more, and takes away those where it should have fired less. The largest change to {name} is "
            f"{figure(float(np.abs(step.changes[0][:, index]).max()))}.",
        )
    factor = -step.learning_rate * float(step.errors[0][index])
    return Caption(
        title,
        "Each change is a faint copy of the sample: added if the neuron should have fired more, and taken away if "
        f"less. The weights of {name} change by {figure(factor, True)} × the picture.",
    )


def _again(slide: Slide, step: OneStep) -> Caption:
    was, now = before_and_after(slide, step, slide.wanted)
    text = (
        f"With the new weights, {slide.unit_name(slide.last, slide.wanted)} goes from {was} to {now}, and the loss "
        f"from {figure(step.loss)} to {figure(step.loss_after)}."
    )
    ending = "Nothing has changed yet: Keep makes this step real."
    if slide.sample.held_out:
        ending = "This is a test sample, so its step cannot be kept."
    if not step.loss_after <= step.loss:
        return Caption("The step went too far", f"{text} Try a lower learning rate. {ending}")
    return Caption("The same sample, once more", f"{text} {ending}")
