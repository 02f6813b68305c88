"""Short guided experiments. Each is a piece of data; `tracking` follows the user through one."""

from goodgame.session.experiments import classes, convolution, designs, first_steps, fooling, learning_step, overfitting

EXPERIMENTS = (
    first_steps.FIRST,
    first_steps.MISTAKES,
    first_steps.TEACHING,
    first_steps.LEAPS,
    designs.ONE_NEURON,
    designs.TWENTY_LAYERS,
    designs.LEARNING_RATE,
    classes.PUSHING,
    classes.THREE_CLASSES,
    designs.GROWING,
    classes.OWN_CLASS,
    classes.XOR,
    convolution.FILTER,
    convolution.SHIFTED,
    fooling.FOOLING,
    overfitting.OVERFITTING,
    learning_step.ONE_STEP,
)
BY_KEY = {experiment.key: experiment for experiment in EXPERIMENTS}
