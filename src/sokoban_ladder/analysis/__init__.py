"""This package uses the solver to judge every push, and to explain every lost level."""
