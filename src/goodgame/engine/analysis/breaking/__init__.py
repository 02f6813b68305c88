"""Where a network breaks: distorted pictures, damaged weights, and answers that it is unsure of."""
