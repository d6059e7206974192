"""The worlds that hps ships. Each owns all that is particular to it."""
