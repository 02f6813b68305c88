"""Tables: reading their cells, and turning their columns into inputs and answers."""
