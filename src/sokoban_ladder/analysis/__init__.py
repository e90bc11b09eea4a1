"""An episode and the tablebase give a verdict on every push, and a cause for every loss."""
