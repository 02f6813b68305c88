"""Short guided experiments. Each is a piece of data; `tracking` follows the user through one."""

from goodgame.session.experiments import designs, filters, first_steps, fooling, games, learning_step, overfitting

EXPERIMENTS = (
    first_steps.FIRST,
    first_steps.MISTAKES,
    first_steps.TEACHING,
    first_steps.LEAPS,
    designs.ONE_NEURON,
    designs.TWENTY_LAYERS,
    designs.LEARNING_RATE,
    games.PUSHING,
    games.THREE_CLASSES,
    designs.GROWING,
    games.OWN_CLASS,
    games.XOR,
    filters.FILTER,
    filters.SHIFTED,
    fooling.FOOLING,
    overfitting.OVERFITTING,
    learning_step.ONE_STEP,
)
BY_KEY = {experiment.key: experiment for experiment in EXPERIMENTS}
