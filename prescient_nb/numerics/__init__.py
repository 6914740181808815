"""Arrays in, arrays out: the integrator, transport, neighbours, the classifier and Markov chains."""
