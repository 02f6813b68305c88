"""The field's words in plain language. A tooltip that uses one of them says how to look it up."""

import re
from functools import lru_cache

KEY = "Shift+F1"
TERMS = {
    "Accuracy": "The share of samples that the network answers rightly.",
    "Activation": "What a neuron passes on, and the function that makes it from the neuron's sum. Without such a "
    "function, many layers could do no more than one.",
    "Adversarial example": "A sample with a small change that was worked out to make the network answer wrongly.",
    "Backpropagation": "Passing the errors from the outputs back through the layers, to find how each weight should "
    "change.",
    "Batch": "The samples that one step learns from. A larger batch gives steadier steps, but fewer of them.",
    "Bias": "A number that a neuron adds to its sum whatever the input is. It is learnt like a weight.",
    "Confusion matrix": "A table of counts with a row for each right answer and a column for each answer given. "
    "Everything off its diagonal is a mistake.",
    "Dead neuron": "A neuron that gives the same output for every sample. No gradient passes through it, so it stays "
    "that way until it is revived.",
    "Dropout": "Silencing a random share of the hidden neurons in each training step, so that the network cannot rely "
    "on any one of them. All neurons work in a test, so the training curve may lie below the test curve.",
    "Epoch": "One pass through all the samples that a run trains on.",
    "Filter": "A small patch of weights that slides over a picture and makes a map of where its pattern is. A layer of "
    "filters is called a convolution.",
    "Gradient": "For each weight, how fast the loss rises as that weight grows. Training moves the weights the other "
    "way. A layer whose gradient is tiny hardly learns.",
    "Hidden layer": "Neurons between the input and the outputs. Nobody tells them what to look for.",
    "Learning rate": "The size of each step. If it is too low, learning is slow. If it is too high, the loss jumps "
    "about and neurons die.",
    "Loss": "One number for how wrong the outputs are, which training makes smaller. Unlike accuracy, it also counts "
    "how sure each answer was.",
    "Momentum": "Carrying a share of the last step over into the next, which evens out the zigzag between batches.",
    "Neuron": "It multiplies each of its inputs by a weight, adds the results, and passes the sum through its "
    "activation.",
    "Optimiser": "The rule that turns gradients into steps. SGD steps straight against the gradient, and Adam gives "
    "each weight a step size of its own.",
    "Overfitting": "Learning the training samples by heart, so that the network does much better on them than on new "
    "ones. More samples, warps, dropout and stopping early all work against it.",
    "Patience": "How many epochs a run waits for a lower validation loss before it stops and goes back to its best "
    "weights. This is also called early stopping.",
    "PCA": "Principal component analysis. It shows samples along the directions in which they vary most.",
    "Pooling": "Shrinking a map by keeping only the largest value, or the average, of each small patch.",
    "R²": "The score of a regression. It is 1 if every prediction is exact, and 0 if the predictions are no better "
    "than always giving the mean.",
    "Regression": "Predicting a number, such as a price, where a classifier would choose a class.",
    "ReLU": "An activation that passes a positive sum on unchanged, and gives 0 for a negative one.",
    "Seed": "The number from which all of a run's random choices follow. The same seed gives the same run.",
    "Sigmoid": "An activation that squeezes any sum to between 0 and 1.",
    "Softmax": "It turns the output sums into shares that are all positive and add up to 100%.",
    "t-SNE": "A way to lay samples out so that each stays beside its nearest neighbours. The sizes of its clusters, "
    "and the distances between them, mean nothing.",
    "Test set": "Samples that are never trained on, and that measure the finished network. If you choose settings by "
    "their test score, that score becomes too hopeful. Choose by a validation share instead.",
    "Training set": "The samples that the network may learn from.",
    "Validation": "Training samples that are held out and never learnt from. They show overfitting, and let you "
    "compare settings while the test set stays a fair exam.",
    "Warp": "A small random turn, stretch or bend of a training picture, which makes one sample into many.",
    "Weight": "The number by which one input of a neuron is multiplied. Learning means changing the weights.",
    "Weight decay": "Shrinking every weight a little in each step, so that only those that are useful stay large.",
}
_BY_SPELLING = {term.lower(): term for term in TERMS}
_ANY = re.compile(rf"\b({'|'.join(map(re.escape, sorted(TERMS, key=len, reverse=True)))})(?:e?s)?\b", re.IGNORECASE)
_EVERYDAY = {"Neuron", "Weight"}
"""So many tooltips use these that they lead here only from a control of that name."""


@lru_cache(maxsize=512)
def term_for(name: str, tip: str) -> str | None:
    """The entry for a control: the first term in its name, or else in its tooltip."""
    found = (_BY_SPELLING.get(each.lower()) for each in _ANY.findall(f"{name}. {tip}"))
    return next((term for term in found if term and (term not in _EVERYDAY or name.startswith(term))), None)
