package event

// LeastResemblance is a score that one stranger in ten reaches. Below it, a visit's candidate is no better than a guess.
const LeastResemblance = 1
